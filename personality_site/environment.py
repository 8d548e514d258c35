"""Reading the environment variables. One that makes no sense stops the start, and is named."""

import os
import re
from collections.abc import Callable
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any, TypeVar
from urllib.parse import urlsplit

import environ
from limits import RateLimitItem, parse_many

Value = TypeVar("Value")


def read(name: str, parse: Callable[[str], Value], wanted: str, default: str = "") -> Value | None:
    """The message never quotes the value, which may hold a password."""
    try:
        return parse(value) if (value := os.environ.get(name, "").strip() or default) else None
    except (ValueError, KeyError):
        raise SystemExit(f"{name} must be {wanted}.") from None


def _need(condition: object) -> None:
    if not condition:
        raise ValueError


def positive(value: str) -> float:
    _need(re.fullmatch(r"\d{1,5}(\.\d+)?", value) and float(value) > 0)
    return float(value)


def count(value: str) -> int:
    _need(int(value) > 0)
    return int(value)


def switch(value: str) -> bool:
    return {"true": True, "1": True, "false": False, "0": False}[value.lower()]


def secret(value: str) -> str:
    _need(len(value) >= 32)
    return value


def rate(value: str) -> RateLimitItem | None:
    if value.lower() == "off":
        return None
    (limit,) = parse_many(value)
    _need(limit.amount)
    return limit


def networks(value: str) -> list[IPv4Network | IPv6Network]:
    return [ip_network(each.strip()) for each in value.split(",")]


def redis_url(value: str) -> str:
    parts = urlsplit(value)
    _need(parts.scheme in ("redis", "rediss") and parts.port != 0 and re.fullmatch(r"(/\d*)?", parts.path))
    return value


def database(value: str) -> dict[str, Any]:
    _need(urlsplit(value).scheme in ("postgres", "postgresql", "sqlite"))
    found: dict[str, Any] = environ.Env.db_url_config(value)
    _need(found["NAME"] not in ("", ":memory:"))
    return found
