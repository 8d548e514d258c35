"""The precision in which training runs the encoder."""

import torch


def mixed_precision(device: torch.device) -> torch.autocast:
    """Products in bfloat16 where the hardware has it, which more than halves the time. Elsewhere, float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
