"""Measurements of the shipped model's accuracy and speed."""

import inkling  # noqa: F401  # before any benchmark imports ONNX Runtime, whose telemetry it turns off
