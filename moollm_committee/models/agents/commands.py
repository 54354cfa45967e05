"""Commands that carry out a plan. They work on a copy, and hand back a patch."""

import asyncio
import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from moollm_committee.backends import AGENTS, backend_of
from moollm_committee.errors import InputError, StorageError, suggest
from moollm_committee.files import writing
from moollm_committee.git import environment, git
from moollm_committee.models.agents import processes
from moollm_committee.models.agents.worktree import Worktree
from moollm_committee.models.catalog import backend_class, resolve
from moollm_committee.redaction import without_keys, without_secrets
from moollm_committee.specs.config import Command, Config
from moollm_committee.text import plural

OUTPUT_LIMIT = 8000

_LOG = "output.log"
_BINARY_DATA = re.compile(r"(?<=^GIT binary patch\n).*?(?=^diff --git |\Z)", re.M | re.S)


def check_command(name: str, config: Config, project: Path) -> tuple[Command, list[str]]:
    """The command that `name` means, and warnings. InputError if it cannot run in `project`."""
    warnings = []
    if name in config.commands:
        command = _located(name, config.commands[name], project)
    elif backend_of(name).kind == "agent":
        agent, model = backend_class(name), resolve(name, Config(), None)
        agent.ready_version()
        command = Command((agent.program, *agent.executor_arguments(model.name)))
        warnings = agent.warnings()
    else:
        raise InputError(
            f'No command is called "{name}" in config.yml.',
            suggest(name, [*config.commands, *AGENTS]),
        )
    try:
        git(project, "rev-parse", "--verify", "HEAD")
        changed = git(project, "status", "--porcelain", GIT_OPTIONAL_LOCKS="0").splitlines()
    except StorageError as error:
        raise InputError(
            f'{project} is not a git repository with a commit, which "{name}" needs.',
            "Install git if need be, run `git init`, and commit the project.",
        ) from error
    if changed:
        warnings.append(
            f'"{name}" starts from the last commit, so it will not see '
            f"{plural(len(changed), 'uncommitted change')}."
        )
    return command, warnings


async def run_command(command: Command, stdin: str, project: Path, folder: Path) -> dict[str, Any]:
    """Run in a worktree under `folder`. After a cancel or a kill, `recover` has the result."""
    folder = folder.absolute()
    with writing(folder):
        start = await asyncio.to_thread(Worktree(project, folder).create)
        log, env = folder / _LOG, environment() | {"PWD": str(start)}
        try:
            code = await processes.run(
                command.run, stdin, cwd=start, log=log, timeout=command.timeout, env=env
            )
        except OSError as error:
            log.write_text(f"{command.run[0]} could not be started: {error.strerror}.", "utf-8")
            code = 127  # As a shell reports it.
    result = await asyncio.to_thread(recover, project, folder)
    return result | {"ok": code == 0, "exit_code": code, "timed_out": code is None}


def recover(project: Path, folder: Path) -> dict[str, Any]:
    """What an execution left in `folder`, however far it got."""
    folder = folder.absolute()
    worktree = Worktree(project, folder)
    with writing(folder):
        worktree.collect()
        folder.mkdir(parents=True, exist_ok=True)
        worktree.patch.touch()
        diff = worktree.patch.read_text("utf-8", "replace")
        output = _output(folder / _LOG)
    top = git(project, "rev-parse", "--show-toplevel")
    return {
        "ok": False,
        "exit_code": None,
        "timed_out": False,
        "output": without_secrets(without_keys(output)),
        "diff": without_secrets(without_keys(_BINARY_DATA.sub("", diff))),
        "patch": str(worktree.patch),
        "apply": shlex.join(["git", "-C", top, "apply", str(worktree.patch)]),
    }


def _located(name: str, command: Command, project: Path) -> Command:
    """With the program's full path, since a relative one may be absent from the worktree."""
    program, *arguments = command.run
    path = os.path.expanduser(program)  # noqa: PTH111 (Path would drop a leading ./)
    if not (found := shutil.which(project / path if "/" in path else path)):
        raise InputError(
            f'The command "{name}" runs {program}, which is missing or not executable.',
            "Install it, or correct the command in config.yml.",
        )
    return Command((str(Path(found).absolute()), *arguments), command.timeout)


def _output(log: Path) -> str:
    """The end of the log, which is where a command says how it went."""
    if not log.exists():
        return ""
    with log.open("rb") as file:
        skipped = file.seek(max(0, log.stat().st_size - OUTPUT_LIMIT))
        text = file.read().decode(errors="replace")
    return f"[The first {skipped:,} bytes are cut. All are in {log}.]\n{text}" if skipped else text
