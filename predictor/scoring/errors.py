"""The failures that are reported to a user as a message rather than a traceback."""

from pydantic import ValidationError


class InklingError(Exception):
    """A failure whose message names its cause."""


class BundleError(InklingError):
    """A bundle or its backbone cannot be loaded."""


class InputError(InklingError):
    """A refused request or row. Each cause has one code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "message": str(self)}


def describe(error: ValidationError) -> str:
    """What is wrong with a manifest or recipe, a key at a time."""
    return "; ".join(f"{'.'.join(map(str, each['loc'])) or error.title}: {each['msg']}" for each in error.errors())
