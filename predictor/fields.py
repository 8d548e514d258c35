"""A column that behaves alike in both databases."""

import json
from typing import Any

from django.db import models


class JSONText(models.JSONField):
    """JSON, kept as it was written. PostgreSQL's own type would reorder the traits, and refuse some characters."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value)
