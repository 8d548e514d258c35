"""The failures that are reported to a user as a message rather than a traceback."""

from typing import Any

from pydantic import ValidationError


class InklingError(Exception):
    """A failure whose message names its cause."""


class BundleError(InklingError):
    """A bundle or its backbone cannot be loaded."""


class InputError(InklingError):
    """A refused request or row. Each cause has one code."""

    def __init__(self, code: str, message: str, retry_after: int = 0) -> None:
        super().__init__(message)
        self.code, self.retry_after = code, retry_after

    def as_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": str(self)} | ({"retry_after": s} if (s := self.retry_after) else {})


def describe(error: ValidationError) -> str:
    """What is wrong with a manifest or recipe, a key at a time."""
    return "; ".join(f"{'.'.join(map(str, fault['loc'])) or error.title}: {fault['msg']}" for fault in error.errors())
