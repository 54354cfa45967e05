"""Every test gets its own home and working folder, and an environment with no way to a provider."""

import os
import random
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.support.server import Server

_PROVIDER_SETTING = re.compile(
    r"^(COMMITTEE|LITELLM(?!_LOCAL_)|CODEX|OPENAI|ANTHROPIC|GEMINI|GOOGLE|VERTEX\w*|AZURE|AWS|OLLAMA)_"
    r"|_(API_KEY|API_BASE|API_TOKEN|BASE_URL)$"
)


def pytest_configure(config: pytest.Config) -> None:
    # The product silences these too, but pytest resets the filters for each test.
    config.addinivalue_line("filterwarnings", "ignore:::litellm|pydantic")
    config.addinivalue_line("filterwarnings", "ignore:coroutine '.*acompletion' was never awaited")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in list(os.environ):
        if _PROVIDER_SETTING.search(name) and not name.endswith("_CA_BUNDLE"):
            monkeypatch.delenv(name)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1,localhost", prepend=",")


@pytest.fixture(autouse=True)
def home(
    clean_environment: None,
    tmp_path_factory: pytest.TempPathFactory,
    monkeypatch: pytest.MonkeyPatch,
) -> Path:
    """COMMITTEE_HOME, which holds the journal and config.yml."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("COMMITTEE_HOME", str(folder))
    monkeypatch.setenv("CODEX_HOME", str(folder / "codex"))
    return folder


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """The working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def repeatable_seeds(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> None:
    """A run's seed shuffles its labels, which decides whom a scripted reply votes for."""
    monkeypatch.setattr("secrets.randbelow", random.Random(request.node.nodeid).randrange)


@pytest.fixture
def server() -> Iterator[Server]:
    with Server() as running:
        yield running
