"""What a fitted method can show of how it works."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """What a fitted method goes by for one trait."""

    trait: str
    features: list[str]  # those that count most, in order
    rules: str = ""
    drawing: str = ""  # as SVG
