"""What the person who starts the server fixes, and a client cannot change."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from moollm_committee.errors import InputError
from moollm_committee.models.access import Access
from moollm_committee.runs import Client, Run, Setup
from moollm_committee.specs.library import Library
from moollm_committee.specs.plan import Plan
from moollm_committee.specs.trust import project_folder
from moollm_committee.text import identifier


@dataclass(frozen=True, kw_only=True)
class ServerPolicy:
    folder: Path  # Resolved.
    model: str | None = None
    seats: Mapping[str, str] = field(default_factory=dict)
    api_base: str | None = None
    max_calls: int | None = None
    max_cost: float | None = None
    private: bool = False

    def plan(self, client: Client, asked: Setup) -> Plan:
        """The plan for what a client asks, on the server's models and within its folder."""
        for kind in ("committee", "protocol", "rubric"):
            if reference := getattr(asked, kind):
                self._check_file(client.library, kind, reference)
        if asked.out and ".git" in self._inside(asked.out).relative_to(self.folder).parts:
            raise InputError(f'"{asked.out}" is one of git\'s own folders.', "Choose another.")
        setup = replace(asked, model=self.model, api_base=self.api_base, confine=self.folder)
        plan = client.plan(setup)
        # One server runs many protocols, so a seat that this one lacks is no mistake.
        known = {*plan.seats, *plan.roles, *(identifier(s.card.name) for s in plan.seats.values())}
        if seats := {seat: it for seat, it in self.seats.items() if identifier(seat) in known}:
            plan = client.plan(replace(setup, seats=seats))
        if Access(plan, client.config).commands():
            raise InputError(
                f"{plan.protocol.name} would run a command, which a client cannot choose.",
                "Ask for the plan alone, or have a person start it with `committee ask`.",
            )
        return plan

    def open(self, client: Client, reference: str) -> Run:
        """The journal holds every project's runs, with their files."""
        run = client.open(reference)
        if not Path(run.state.plan.project).resolve().is_relative_to(self.folder):
            raise InputError(
                f"Run {run.id} belongs to a project outside {self.folder}.",
                "Give the id of one of this folder's runs.",
            )
        return run

    def _check_file(self, library: Library, kind: str, reference: str) -> None:
        """The user's own library and the shipped files are open by name, but not by path."""
        self._inside(reference)
        if kind == "rubric" and identifier(reference) == "none":
            return
        path = library.find(kind, reference)
        if path.is_relative_to(self.folder):
            self._inside(path)
            self._inside(project_folder(path))  # From where the file may read others.

    def _inside(self, written: str | Path) -> Path:
        try:
            path = Path(os.path.realpath(self.folder / Path(written).expanduser()))
        except (ValueError, RuntimeError):
            raise InputError(f"{written!r} is not a path.", "Check it.") from None
        if not path.is_relative_to(self.folder):
            raise InputError(
                f'"{written}" lies outside {self.folder}.',
                "Use a path in that folder. Only the server's --folder option can change it.",
            )
        return path
