"""Which back end serves a model, by the first word of its name. Any other word is litellm's."""

from typing import Literal, NamedTuple


class BackendEntry(NamedTuple):
    kind: Literal["hosted", "embedded", "agent"]  # An agent is a program, so no file may name it.
    path: str  # Its class, under `models`. It is imported when it is first needed.


BACKENDS = {
    "local": BackendEntry("embedded", "embedded.backend:Embedded"),
    "codex": BackendEntry("agent", "agents.codex:Codex"),
}
HOSTED = BackendEntry("hosted", "hosted.backend:Hosted")
AGENTS = [name for name, entry in BACKENDS.items() if entry.kind == "agent"]


def backend_of(model: str) -> BackendEntry:
    return BACKENDS.get(model.partition("/")[0], HOSTED)
