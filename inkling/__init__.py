"""Big Five and empathy scores from text. This library knows no Django; `docs/architecture.md` has its map."""

import os

# ONNX Runtime would keep a device id and report to its maker. It reads this when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
