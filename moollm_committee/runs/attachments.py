"""Attaches a run's files, with what its committee and its own YAML add to the screen's policy."""

from collections.abc import Iterable
from pathlib import Path

from moollm_committee.errors import InputError
from moollm_committee.project.attachments.collect import Attached, attach
from moollm_committee.project.attachments.private_knowledge import matches
from moollm_committee.project.attachments.screen import PRIVATE_FILE, Policy
from moollm_committee.runs.options import RunOptions
from moollm_committee.specs.attachment import Attachment
from moollm_committee.specs.committee import Committee
from moollm_committee.specs.library import Library
from moollm_committee.specs.persona import Persona
from moollm_committee.specs.protocols.types import Protocol
from moollm_committee.specs.rubric import Rubric

Convened = tuple[Committee, Protocol, Rubric | None]


def shared_files(options: RunOptions, library: Library, convened: Convened) -> Attached:
    if not (files := options.get("files")):
        return Attached([], [])
    return attach(files, library.project, shared_policy(options, library, [convened]))


def shared_policy(options: RunOptions, library: Library, convened: Iterable[Convened]) -> Policy:
    """For the files that every seat gets."""
    withheld = dict(options.get("withheld", {}))
    for committee, protocol, rubric in convened:
        members = committee.members
        own = [committee.source, protocol.file, rubric.source if rubric else ""]
        own += (step.fragment for step in protocol.all_steps())
        for source in filter(None, [*own, *(member.source for member in members)]):
            withheld.setdefault(library.project / source, "is one of this run's own YAML files.")
        for known in (file for member in members for file in member.known_files):
            found = matches(Path(known.pattern), Path(known.folder))
            withheld |= dict.fromkeys(found, PRIVATE_FILE)
    cards = [path for kind in ("committee", "persona") for path in library.names(kind).values()]
    return Policy(
        exclude=options.get("exclude", ()),
        confine=options.get("confine"),
        withheld=withheld,
        cards=[*withheld, *cards],
        by_user="confine" not in options,
    )


def private_files(card: Persona) -> Attached:
    files: list[Attachment] = []
    notes: list[str] = []
    for known in card.known_files:
        folder = Path(known.folder)
        policy = Policy(confine=folder, by_user=False, for_one_seat=True)
        attached = attach([known.pattern], folder, policy)
        if picture := next((file.name for file in attached.files if file.picture), None):
            message = f"{picture} is a picture, and what only {card.name} knows must be text."
            raise InputError(message, "Describe it in words, or attach it for all with --file.")
        files += attached.files
        notes += (f"For {card.name}: {note}" for note in attached.notes)
    return Attached(files, notes)
