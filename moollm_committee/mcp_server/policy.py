"""What the person who starts the server fixes, and a client cannot change."""

import os
from dataclasses import dataclass
from pathlib import Path

from moollm_committee.errors import InputError
from moollm_committee.models.access import Access
from moollm_committee.options import StrPath
from moollm_committee.runs import Client, Run, RunOptions
from moollm_committee.runs.options import applicable
from moollm_committee.runs.planning import convene
from moollm_committee.specs.library import Library
from moollm_committee.specs.plan import Plan
from moollm_committee.specs.trust import project_folder
from moollm_committee.specs.yaml.definitions import SERVER_TOOLS
from moollm_committee.text import identifier


@dataclass(frozen=True)
class ServerPolicy:
    folder: Path  # Resolved.
    options: RunOptions  # The server's own flags.
    private: bool = False

    def plan(self, client: Client, asked: RunOptions) -> Plan:
        """The plan for what a client asks, on the server's models and within its folder."""
        for kind in ("committee", "protocol", "rubric"):
            if reference := asked.get(kind):
                self._check_file(client.library, kind, str(reference))
        if (out := asked.get("out")) and ".git" in self._inside(out).relative_to(self.folder).parts:
            raise InputError(f'"{out}" is one of git\'s own folders.', "Choose another.")
        self._inside(asked.get("workspace") or "")
        options = self.options | asked | {"confine": self.folder}
        # One server runs many protocols, so a seat or a tool that this one lacks is no mistake.
        if SERVER_TOOLS not in convene(options, client.library)[1].tools:
            options["tools"] = ()
        plan = client.plan(options | {"seats": {}})
        if seats := applicable(options, plan)["seats"]:
            plan = client.plan(options | {"seats": seats})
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

    def _inside(self, written: StrPath) -> Path:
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
