"""The OpenAPI description shows these schemas. They validate no prediction: `submissions.intake` does that."""

from typing import Any, Literal

from ninja import Schema
from pydantic import BaseModel, Field

from inkling.core.results import Explanation, MemberLogits, Note, TraitScore
from inkling.evaluation.stored import Figures

from ..shared.samples import SAMPLES


class Request(BaseModel):
    model_config = {
        "json_schema_extra": {"example": {"text": next(iter(SAMPLES.values())), "demographics": {"age": 22}}}
    }

    text: str = Field("", description="English prose, from 20 words to 100,000 characters")
    texts: list[str] = Field([], description="in place of `text`, several by one author")
    demographics: dict[str, str | float | None] = Field({}, description="gender, education, race, age, income")
    demographic_effect: bool = False


class Error(Schema):
    code: str
    message: str
    retry_after: int | None = Field(None, description="seconds, with `busy` and `rate_limited`")


class Refusal(Schema):
    error: Error


class Prediction(Schema):
    """While it is pending, only the first three keys are there."""

    id: str
    status: Literal["pending", "done", "failed"]
    created_at: str
    completed_at: str | None = None
    model: str | None = None
    words: int | None = None
    prompt: str | None = None
    summary: str | None = None
    scores: dict[str, TraitScore] = {}
    members: list[MemberLogits] = []
    notes: list[Note] = []
    explanation: Explanation | None = None
    demographic_effect: dict[str, float] | None = None
    error: Note | None = None


class BatchOptions(Schema):
    by_author: bool = False
    columns: str = Field("", description='JSON that names any columns that are not recognised: {"text": "Answer 3"}')


class Batch(Schema):
    id: str
    status: Literal["draft", "pending", "done", "cancelled"]
    created_at: str
    name: str
    by_author: bool
    total: int
    scored: int
    refused: int
    model: str
    distributions: dict[str, Any] = {}
    first_refusals: list[dict[str, str]] = []
    evaluation: dict[str, Any] | None = None


class Description(Schema):
    model: str
    traits: dict[str, dict[str, str | float]]
    fields: list[str]
    explains: bool
    corpora: list[str]
    members: list[dict[str, str | float]]
    limits: dict[str, int]
    figures: dict[str, Figures]


def responses(schema: type[Schema] | None, *statuses: int, body: type[BaseModel] | None = None) -> dict[str, Any]:
    """Return the options of a route that describe its responses, and its request body if it has one."""
    options: dict[str, Any] = {
        "response": {**dict.fromkeys(statuses, schema), frozenset({400, 404, 429, 503}): Refusal}
    }
    if body:
        content = {"application/json": {"schema": body.model_json_schema()}}
        options["openapi_extra"] = {"requestBody": {"required": True, "content": content}}
    return options
