"""`committee setup`."""

import asyncio
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import click
import msgspec

from moollm_committee.cli.output import json_flag, print_json, print_table
from moollm_committee.errors import InputError
from moollm_committee.models.catalog import is_embedded, resolve
from moollm_committee.models.gateway import Gateway
from moollm_committee.setup import proposal as proposals
from moollm_committee.setup.proposal import DEFAULT, Proposal
from moollm_committee.setup.sources import Source, find_sources
from moollm_committee.setup.trial import try_models
from moollm_committee.specs.config import Alias, Config
from moollm_committee.specs.config_file import change_config, config_path, load_config
from moollm_committee.specs.library import DEFAULT_COMMITTEE, SHIPPED, Library
from moollm_committee.text import plural, printable

Status = Literal["saved", "unchanged", "proposed", "declined", "nothing_found", "failed"]

_ENDINGS: dict[Status, str] = {
    "saved": 'Saved {path}\nNow try: committee ask "Should we move to a four-day week?"',
    "unchanged": "{path} already says this.",
    "proposed": "Nothing was called or saved. To accept, run this in a terminal, or add --yes.",
    "declined": "Nothing was saved.",
    "nothing_found": (
        "There is no model to propose. Set one of those keys, log in to one of those agents or "
        "start Ollama, and run this again.\nFor any other model: committee config model NAME"
    ),
    "failed": "Nothing was saved. Mend what failed, and run this again.",
}


@click.command()
@click.option("--yes", is_flag=True, help="Try the proposed models, and save them if all answer.")
@json_flag
def setup(yes: bool, as_json: bool) -> int:
    """Find the models that you can use, propose one for each seat, try them and save the choice.

    It looks for providers' keys, coding agents and Ollama. No key is shown or stored. Without a
    terminal, or with --json, it asks nothing and only shows what it would propose.
    """
    session = _Session(load_config(), find_sources(), quiet=as_json)
    session.show_sources()
    if not session.propose():
        status: Status = "nothing_found"
    elif sys.stdin.isatty() and sys.stdout.isatty() and not (yes or as_json):
        status = session.converse()
    else:
        session.show_proposal()
        status = "proposed"
        if yes:
            status = session.save() if session.try_models() else "failed"
    session.say("", _ENDINGS[status].format(path=config_path()))
    if as_json:
        print_json({"status": status, "path": str(config_path()), **session.to_json()})
    return int(status == "failed" or (yes and status == "nothing_found"))


@dataclass
class _Session:
    """Only `save` writes, and it comes last, so an interruption leaves config.yml as it was."""

    config: Config
    sources: list[Source]
    quiet: bool
    proposal: Proposal = field(default_factory=dict)
    edits: Proposal = field(default_factory=dict)
    trials: dict[str, str | None] = field(default_factory=dict)  # Why each failed, if it did.

    def propose(self) -> bool:
        """Leaves out whatever has failed. False if that leaves nothing."""
        failed = [name for name, error in self.trials.items() if error]
        members = [it.id for it in Library(SHIPPED).committee(DEFAULT_COMMITTEE).members]
        self.edits = {seat: name for seat, name in self.edits.items() if name not in failed}
        self.proposal = proposals.propose(self.sources, members, failed)
        self.proposal |= self.edits if self.proposal else {}
        return bool(self.proposal)

    def converse(self) -> Status:
        while True:
            self.show_proposal()
            replaces = any(
                proposals.current(seat, self.config) not in (None, model)
                for seat, model in self.proposal.items()
            )
            usual = "no" if replaces and not self.edits else "yes"
            answer = click.prompt("\nUse these? (yes, change, no)", usual, value_proc=_in_full)
            if answer == "no":
                return "declined"
            if answer == "change":
                self._edit()
            elif not self._may_try() or self.try_models():
                return self.save()
            elif self.propose():
                self.say("", "Here is a proposal without what failed.")
            else:
                return "failed"

    def try_models(self) -> bool:
        endpoints = proposals.new_endpoints(self.proposal, self.sources, self.config)
        aliases = {name: Alias(name, api_base) for name, api_base in endpoints.items()}
        config = msgspec.structs.replace(self.config, aliases=self.config.aliases | aliases)
        self.say("", "Trying each model.")
        results = asyncio.run(try_models(self._untried(), config))
        self.trials |= results
        for name, error in results.items():
            self.say(f"FAIL  {error}" if error else f"ok    {name}")
        return not any(results.values())

    def save(self) -> Status:
        # The file may have been edited while a question waited.
        if changes := proposals.changes(self.proposal, self.sources, load_config()):
            change_config(changes)
        return "saved" if changes else "unchanged"

    def show_sources(self) -> None:
        self._table([(source.name, source.detail) for source in self.sources])

    def show_proposal(self) -> None:
        rows = [("Seat", "Model", "")]
        for seat, model in self.proposal.items():
            now = proposals.current(seat, self.config)
            rows.append((seat, model, f"in place of {now}" if now not in (None, model) else ""))
        self.say("")
        self._table(rows)
        self.say("", "The default goes to every other seat, in any committee.", *self._notes())

    def say(self, *lines: str) -> None:
        if not self.quiet:
            click.echo(printable("\n".join(lines)))

    def to_json(self) -> dict[str, Any]:
        return {
            "sources": [
                {"name": it.name, "kind": it.kind, "detail": it.detail, "models": it.models}
                for it in self.sources
            ],
            "model": self.proposal.get(DEFAULT),
            "seats": {seat: model for seat, model in self.proposal.items() if seat != DEFAULT},
            "trials": [
                {"model": name, "ok": not error, "error": error}
                for name, error in self.trials.items()
            ],
            "notes": list(self._notes()) if self.proposal else [],
        }

    def _table(self, rows: Sequence[Sequence[str]]) -> None:
        if not self.quiet:
            print_table(rows, cut=False)

    def _notes(self) -> Iterator[str]:
        for source in self.sources:
            if set(source.models) & set(self.proposal.values()):
                yield from source.warnings
        if not proposals.differ(self.proposal["planner"], self.proposal["challenger"], self.config):
            yield "adversarial-planning needs different models for the planner and the challenger."
        if os.environ.get("COMMITTEE_MODEL", "").strip():
            yield "COMMITTEE_MODEL is set, and overrides all of these until you unset it."

    def _edit(self) -> None:
        found = [it for source in self.sources for it in source.models if not self.trials.get(it)]
        self.say("", f"Found: {', '.join(found)}", "Give any model or alias. Enter keeps a model.")
        default = self.proposal[DEFAULT]
        for seat, model in self.proposal.items():
            follows = seat != DEFAULT and model == default
            offered = self.proposal[DEFAULT] if follows else model
            chosen = click.prompt(seat, offered, value_proc=self._known_model)
            if chosen != model:
                self.proposal[seat] = self.edits[seat] = chosen

    def _known_model(self, typed: str) -> str:
        name = typed.strip()
        try:
            if not any(name in source.models for source in self.sources):
                Gateway(self.config).check(resolve(name, self.config, None))
        except InputError as error:
            raise click.UsageError(str(error)) from error
        return name

    def _untried(self) -> list[str]:
        """An embedded model is left out, since trying it could start a large download."""
        names = dict.fromkeys(self.proposal.values())
        answered = {name for name, error in self.trials.items() if not error}
        return [it for it in names if it not in answered and not is_embedded(it, self.config)]

    def _may_try(self) -> bool:
        names = self._untried()
        calls = plural(len(names), "small call")
        return bool(names) and click.confirm(f"Test them with {calls}, which may be billed?", True)


def _in_full(answer: str) -> str:
    for word in ("yes", "change", "no"):
        if word.startswith(answer.strip().lower() or "?"):
            return word
    raise click.UsageError("Type y, c or n.")
