"""This JSON column behaves the same in SQLite and PostgreSQL."""

import json
from typing import Any

from django.db import models


class JSONText(models.JSONField):
    """JSON is stored as plain text. PostgreSQL's jsonb would reorder the traits and refuse some characters."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value)
