"""Environment variables are parsed here. An invalid value stops the start with a message that names the variable."""

import os
import re
from collections.abc import Callable
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any, TypeVar
from urllib.parse import urlsplit

import environ
from limits import RateLimitItem, parse_many

Value = TypeVar("Value")


def read(name: str, parse: Callable[[str], Value], expected: str, default: str = "") -> Value | None:
    """Parse a variable, or return None if it is unset and has no default.

    The error says what was `expected` and never quotes the value, which may hold a password.
    """
    value = os.environ.get(name, "").strip() or default
    if not value:
        return None
    try:
        return parse(value)
    except (ValueError, KeyError):
        raise SystemExit(f"{name} must be {expected}.") from None


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def positive_number(value: str) -> float:
    _require(re.fullmatch(r"\d{1,5}(\.\d+)?", value) and float(value) > 0)
    return float(value)


def positive_integer(value: str) -> int:
    _require(int(value) > 0)
    return int(value)


def boolean(value: str) -> bool:
    return {"true": True, "1": True, "false": False, "0": False}[value.lower()]


def secret(value: str) -> str:
    _require(len(value) >= 32)
    return value


def rate(value: str) -> RateLimitItem | None:
    if value.lower() == "off":
        return None
    (limit,) = parse_many(value)
    _require(limit.amount)
    return limit


def networks(value: str) -> list[IPv4Network | IPv6Network]:
    return [ip_network(network.strip()) for network in value.split(",")]


def redis_url(value: str) -> str:
    parts = urlsplit(value)
    _require(parts.scheme in ("redis", "rediss") and parts.port != 0 and re.fullmatch(r"(/\d*)?", parts.path))
    return value


def database(value: str) -> dict[str, Any]:
    _require(urlsplit(value).scheme in ("postgres", "postgresql", "sqlite"))
    config: dict[str, Any] = environ.Env.db_url_config(value)
    _require(config["NAME"] not in ("", ":memory:"))
    return config
