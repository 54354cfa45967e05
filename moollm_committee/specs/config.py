"""The user's own settings: the only file that may hold an endpoint or a command."""

import os
from pathlib import Path
from typing import Any

import platformdirs
from msgspec import Struct

from moollm_committee.files import expand_home

APP = "moollm-committee"


class Price(Struct, frozen=True):
    """US dollars for a million tokens."""

    input: float
    output: float


class Alias(Struct, frozen=True):
    model: str
    api_base: str | None = None
    api_key_env: str | None = None  # The variable's name. The key itself is never stored.
    window: int | None = None
    profile: str | None = None  # By default, only an embedded model is small.
    effort: str | None = None
    max_tokens: int | None = None
    params: dict[str, Any] = {}


class Command(Struct, frozen=True):
    run: tuple[str, ...]
    timeout: float = 1800


class ToolServer(Struct, frozen=True):
    """An MCP server: a program to `run`, or a `url`."""

    run: tuple[str, ...] = ()
    env: tuple[str, ...] = ()  # Variables' names, like `api_key_env`.
    url: str | None = None
    api_key_env: str | None = None
    allow: tuple[str, ...] = ()
    timeout: float = 60


class Config(Struct, frozen=True):
    model: str | None = None
    aliases: dict[str, Alias] = {}
    prices: dict[str, Price] = {}  # By model name or alias.
    max_cost: float | None = None
    max_calls: int | None = None
    commands: dict[str, Command] = {}
    seats: dict[str, str] = {}  # Models, by seat or role.
    tools: dict[str, ToolServer] = {}


def config_folder() -> Path:
    return _home() or platformdirs.user_config_path(APP)


def data_folder() -> Path:
    return _home() or platformdirs.user_data_path(APP)


def cache_folder() -> Path:
    return platformdirs.user_cache_path(APP)


def index_folder() -> Path:
    """It holds copies of the user's files, so it goes with the journal if that is moved."""
    return (_home() or cache_folder()) / "workspaces"


def _home() -> Path | None:
    home = os.environ.get("COMMITTEE_HOME")
    return expand_home(home).absolute() if home else None
