"""A stand-in for the Codex CLI. It takes only the real one's flags, and contacts nothing.

Files in $CODEX_HOME steer it: `doctor.txt` is the doctor's report, `failure.txt` fails a turn, and
`reply.json` is merged over the filled schema. Each `exec` is logged to `calls.jsonl`.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from tests.support.filling import fill_around
from tests.support.programs import put_on_path

if TYPE_CHECKING:  # The program starts faster without it.
    from pytest import MonkeyPatch


def install(monkeypatch: "MonkeyPatch", model: str = "gpt-test") -> Path:
    """Put the stand-in first on the PATH, and return its home."""
    home = Path(os.environ["CODEX_HOME"])
    put_on_path(monkeypatch, home / "bin" / "codex", __name__)
    (home / "config.toml").write_text(f'model = "{model}"\n')
    return home


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--version", action="version", version="codex-cli 0.0.0")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("doctor")
    turn = commands.add_parser("exec")
    turn.add_argument("prompt", choices=["-"])
    turn.add_argument("--sandbox", choices=["read-only", "workspace-write"])
    for option in ("--model", "--color", "--output-schema", "--output-last-message"):
        turn.add_argument(option)
    turn.add_argument("--config", action="append", default=[])
    for flag in ("--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config"):
        turn.add_argument(flag, action="store_true")
    options = parser.parse_args()
    if options.command == "doctor":
        print(_setting("doctor.txt") or "16 ok | 1 warn | 0 fail")
    else:
        _turn(options, sys.stdin.read())


def _turn(options: argparse.Namespace, prompt: str) -> None:
    schema = json.loads(Path(options.output_schema).read_text()) if options.output_schema else {}
    call = vars(options) | {"prompt": prompt, "schema": schema, "cwd": str(Path.cwd())}
    with Path(os.environ["CODEX_HOME"], "calls.jsonl").open("a") as log:
        print(json.dumps(call), file=log)
    if failure := _setting("failure.txt"):
        print(json.dumps({"type": "turn.failed", "error": {"message": failure}}))
        sys.exit(1)
    if options.sandbox == "workspace-write":
        Path("PLAN.md").write_text(prompt)
    if options.output_last_message:
        reply = fill_around(json.loads(_setting("reply.json") or "{}"), schema, prompt)
        Path(options.output_last_message).write_text(json.dumps(reply))
    usage = {"input_tokens": 1000, "cached_input_tokens": 400, "output_tokens": 50}
    print(json.dumps({"type": "turn.completed", "usage": usage}))


def _setting(name: str) -> str:
    path = Path(os.environ["CODEX_HOME"], name)
    return path.read_text() if path.exists() else ""
