"""Everything that a run freezes when it starts."""

from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from moollm_committee.specs.attachment import Attachment
from moollm_committee.specs.persona import Persona
from moollm_committee.specs.protocols.types import Ask, Exec, Protocol
from moollm_committee.specs.rubric import Rubric
from moollm_committee.specs.yaml.definitions import FILE_TOOLS, SERVER_TOOLS

PER_PERSONA = "per-persona"
SPEED_OF_LIGHT = "speed-of-light"

Part = dict[str, tuple[int, int]]  # For each file that it holds, a slice of its listing's rows.


class Seat(Struct, frozen=True, omit_defaults=True):
    card: Persona
    model: str  # As it was written, so an alias is looked up again on resume.
    pinned: bool = False  # The model was chosen for this seat, not for the whole committee.
    member: bool = False  # From the committee, not a neutral stand-in.
    brief: str = ""
    private_files: tuple[Attachment, ...] = ()
    model_from_file: bool = False  # A card or a committee named the model, and not the user.
    by_default: bool = False  # Nothing chose a model for this seat, or one for the whole run.

    @property
    def id(self) -> str:
        return self.card.id


class EndpointPairing(Struct, frozen=True):
    """What an endpoint was given for: the provider of the first of `models` that is hosted."""

    models: tuple[str, ...]
    keyless: bool = False  # Only a shared file named that provider, so its key is not sent.


class WorkspaceScope(Struct, frozen=True, omit_defaults=True):
    """A folder for seats to search, and what in it is not for them. Paths start at the project."""

    root: str
    exclude: tuple[str, ...] = ()
    withheld: dict[str, str] = {}  # Files or folders, and why.
    cards: tuple[str, ...] = ()  # These may name private files.


class Plan(Struct, frozen=True, omit_defaults=True):
    question: str
    committee: str
    committee_name: str
    protocol: Protocol
    seats: dict[str, Seat]
    roles: dict[str, tuple[str, ...]]  # For a role that is cast later, the seats that it copies.
    seed: int
    project: str
    files: tuple[Attachment, ...] = ()
    inputs: dict[str, Any] = {}
    recalled: dict[str, str] = {}  # The key under which each collection was read.
    rubric: Rubric | None = None
    mode: str = PER_PERSONA
    max_revisions: int = 2
    take: int = 0  # Rises when a fork runs a round again, so that the sampling differs.
    api_base: str | None = None
    out: str | None = None
    remember: bool = True
    notes: tuple[str, ...] = ()
    paired: EndpointPairing | None = None  # It comes with `api_base`.
    options: dict[str, Any] = {}  # Those that are declared as `stored`.
    workspace: WorkspaceScope | None = None
    servers: tuple[str, ...] = ()  # Names of the user's MCP servers.
    question_is_source: bool = True  # False if the user gave none, and code worded one.
    unshown: tuple[str, ...] = ()  # The files that do not fit in a prompt, and are only searched.
    parts: tuple[Part, ...] = ()  # Of the files under review, if one prompt cannot hold them.
    follows: str | None = None  # The run that this one is a follow-up to.

    def in_part(self, n: int) -> "Plan":
        """As the prompts of that part show it, counting from 1. The rest can only be looked up."""
        part, files, unshown = self.parts[n - 1], [], list(self.unshown)
        for file in self.files:
            if file.listing and file.name in part:
                rows = file.listing.rows.split("\n")
                shown = rows[slice(*part[file.name])]
                kind = file.listing.kind + ", in part" * (len(shown) < len(rows))
                file = replace(
                    file, listing=replace(file.listing, kind=kind, rows="\n".join(shown))
                )
            elif file.listing:
                unshown.append(file.name)
            files.append(file)
        return replace(self, files=tuple(files), unshown=tuple(unshown))

    @property
    def shown_files(self) -> list[Attachment]:
        unshown = set(self.unshown)
        return [file for file in self.files if file.name not in unshown]

    @property
    def workspace_root(self) -> Path | None:
        return Path(self.project, self.workspace.root) if self.workspace else None

    @property
    def source_names(self) -> list[str]:
        """What `files` means in an expression."""
        folders = [f"{root.name}/"] if (root := self.workspace_root) else []
        return [*(file.name for file in self.files), *folders]

    @property
    def has_more_to_find(self) -> bool:
        """Whether look-ups can reach anything that prompts do not show."""
        return bool(self.workspace or self.unshown or self.servers)

    def tools(self, step: Ask) -> tuple[str, ...]:
        """Those of a step's tools that have something to work on."""
        idle: list[str] = [] if self.servers else [SERVER_TOOLS]
        idle += () if self.workspace or any(file.text for file in self.files) else FILE_TOOLS
        return tuple(tool for tool in step.tools if tool not in idle and self.max_lookups(step))

    def max_lookups(self, step: Ask) -> int:
        return int(min(step.max_lookups, self.options.get("max_lookups", step.max_lookups)))

    @property
    def all_tools(self) -> set[str]:
        asks = (step for step in self.protocol.all_steps() if isinstance(step, Ask))
        return {tool for step in asks for tool in self.tools(step)}

    @property
    def pairing(self) -> EndpointPairing:
        if self.paired or not self.api_base:
            return self.paired or EndpointPairing(())
        # The first release stored no pairing, so go by the general model and then by --seat.
        seats = sorted(self.seats.values(), key=lambda seat: seat.pinned)
        named = tuple(seat.model for seat in seats if seat.model != seat.card.model)
        return EndpointPairing(named or tuple(seat.model for seat in seats), keyless=not named)

    def command(self, step: Exec) -> str | None:
        """The command that a step runs: its own, or the user's choice for that input, if any."""
        is_input = step.command in self.protocol.command_inputs
        return self.inputs[step.command] if is_input else step.command
