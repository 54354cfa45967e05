"""A stand-in for Claude Code. It takes only flags that its docs list, and contacts nothing.

Files in $CLAUDE_CONFIG_DIR steer it: `version.txt` is its version, `logged-out` ends its login,
`result.json` is merged over a turn's result, and `output.txt` replaces all that a turn prints. Each
turn is logged to `calls.jsonl`.
"""

import argparse
import json
import os
import sys
from pathlib import Path

from tests.support.filling import fill
from tests.support.programs import put_on_path

_SWITCHES = (
    *("--print", "--bare", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
    "--no-session-persistence",
)
_CHOICES = {
    "--output-format": ["text", "json", "stream-json"],
    "--permission-mode": ["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"],
    "--effort": ["low", "medium", "high", "xhigh", "max"],
}
_USAGE = {
    "inputTokens": 100,
    "cacheCreationInputTokens": 500,
    "cacheReadInputTokens": 400,
    "outputTokens": 50,
}


def install(monkeypatch):
    """Put the stand-in first on the PATH, and return its home."""
    put_on_path(monkeypatch, _home() / "bin" / "claude", __name__)
    return _home()


def calls():
    return list(map(json.loads, _setting("calls.jsonl").splitlines()))


def main():
    logged_in = not (_home() / "logged-out").exists()
    if sys.argv[1:] == ["auth", "status"]:
        print(json.dumps({"loggedIn": logged_in}))
        sys.exit(0 if logged_in else 1)
    parser = argparse.ArgumentParser(allow_abbrev=False)
    version = f"{_setting('version.txt') or '2.1.239'} (Claude Code)"
    parser.add_argument("--version", action="version", version=version)
    for flag in _SWITCHES:
        parser.add_argument(flag, action="store_true")
    for flag, choices in _CHOICES.items():
        parser.add_argument(flag, choices=choices)
    parser.add_argument("--model")
    parser.add_argument("--tools", type=_list_of("Read", "Glob", "Grep", "Edit", "Write", "Bash"))
    parser.add_argument("--setting-sources", type=_list_of("user", "project", "local"))
    parser.add_argument("--json-schema", type=json.loads)
    parser.add_argument("--settings", type=lambda path: json.loads(Path(path).read_text()))
    parser.add_argument("--system-prompt-file", type=lambda path: Path(path).read_text())
    options = parser.parse_args()
    if not options.print:
        parser.error("a session needs a terminal")
    _turn(options, sys.stdin.read(), logged_in and not options.bare)


def _turn(options, prompt, logged_in):
    variables = {k: v for k, v in os.environ.items() if k.startswith(("CLAUDE_CODE", "DISABLE_"))}
    call = vars(options) | {"prompt": prompt, "cwd": str(Path.cwd()), "variables": variables}
    with (_home() / "calls.jsonl").open("a") as log:
        print(json.dumps(call), file=log)
    if output := _setting("output.txt"):
        sys.exit(output)
    if options.permission_mode == "acceptEdits":
        Path("PLAN.md").write_text(prompt)
    result = {"type": "result", "subtype": "success", "is_error": False, "result": "Done."}
    result |= {"total_cost_usd": 0.02, "modelUsage": {options.model: _USAGE}}
    if options.json_schema:
        result["structured_output"] = fill(options.json_schema, prompt)
    if not logged_in:
        result |= {"is_error": True, "result": "Not logged in · Please run /login"}
    result |= json.loads(_setting("result.json") or "{}")
    print("A warning, on standard error.", file=sys.stderr)
    print(json.dumps(result) if options.output_format == "json" else result["result"])
    sys.exit(int(result["is_error"]))


def _list_of(*known):
    def parse(text):
        names = text.split(",") if text else []
        if set(names) - set(known):
            raise ValueError(text)
        return names

    return parse


def _home():
    return Path(os.environ["CLAUDE_CONFIG_DIR"])


def _setting(name):
    return path.read_text() if (path := _home() / name).exists() else ""
