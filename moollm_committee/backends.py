"""Which back end serves a model, by the first word of its name. Any other word is litellm's."""

from typing import Literal, NamedTuple


class BackendEntry(NamedTuple):
    """The kinds differ in what the rest of a model's name means, and in what it is given.

    `hosted` takes an endpoint and a key. `embedded` names a model file, and its calls run one at a
    time. `agent` is a program, so no shared file may name it. `direct` is none of these.
    """

    kind: Literal["hosted", "embedded", "agent", "direct"]
    path: str  # Its class, under `models`. It is imported when it is first needed.


BACKENDS = {
    "local": BackendEntry("embedded", "embedded.backend:Embedded"),
    "codex": BackendEntry("agent", "agents.codex:Codex"),
    "claude-code": BackendEntry("agent", "agents.claude_code:ClaudeCode"),
}
HOSTED = BackendEntry("hosted", "hosted.backend:Hosted")
AGENTS = [name for name, entry in BACKENDS.items() if entry.kind == "agent"]


def backend_of(model: str) -> BackendEntry:
    return BACKENDS.get(model.partition("/")[0], HOSTED)
