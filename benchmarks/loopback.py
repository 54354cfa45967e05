"""A model server with a fixed delay, in its own process, and a clean place to run against it."""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

ROOT = Path(__file__).resolve().parent.parent
MODEL = "openai/mock"
COMMITTEE = [sys.executable, "-m", "moollm_committee"]


@contextmanager
def model_server(
    delay: float = 1.0, fields: dict[str, Any] | None = None, use: dict[str, Any] | None = None
) -> Iterator[str]:
    """Yields its URL. Wherever a reply has one of `fields`, it gets that value.

    A turn that has tools first calls those in `use`, with their arguments.
    """
    command = [sys.executable, "-m", "tests.support.server", "--delay", str(delay)]
    command += ["--fields", json.dumps(fields), "--use", json.dumps(use)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def requests_seen(url: str) -> list[dict[str, Any]]:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        f"{url}/requests"
    ) as log:
        return json.load(log)


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty working folder with a journal of its own, and no provider's key."""
    kept = {k: v for k, v in os.environ.items() if not k.endswith(("_API_KEY", "_API_BASE"))}
    kept.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        settings = {"COMMITTEE_HOME": f"{folder}/home", "NO_PROXY": "127.0.0.1"}
        with mock.patch.dict(os.environ, kept | settings, clear=True):
            yield Path(folder)
