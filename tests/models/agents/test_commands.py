import asyncio
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

from moollm_committee.errors import InputError
from moollm_committee.models.agents.commands import (
    OUTPUT_LIMIT,
    check_command,
    recover,
    run_command,
)
from moollm_committee.models.agents.worktree import git
from moollm_committee.specs.config import Command, Config
from tests.support import codex
from tests.support.calling import until


def python(code, timeout=120):
    return Command(
        (sys.executable, "-c", f"from pathlib import Path\nimport os, sys\n{code}"), timeout
    )


@pytest.fixture
def repository(project, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    (project / "src").mkdir()
    (project / "src/old.txt").write_text("old\n")
    git(project, "init")
    git(project, "config", "diff.noprefix", "true")
    git(project, "config", "color.ui", "always")
    git(project, "add", ".")
    git(project, "commit", "-m", "Begin")
    return project


@pytest.fixture
def folder(home):
    return home / "an execution"


class Hanging:
    """A command that writes a file and then waits on a child, which holds a lock while it lives."""

    def __init__(self, home):
        self._lock, self._ready = home / "lock", home / "ready"
        child = (
            f"import filelock, time; lock = filelock.FileLock({str(self._lock)!r}); lock.acquire();"
            f"open({str(self._ready)!r}, 'w'); time.sleep(600)"
        )
        self.command = python(
            "Path('half.txt').write_text('half'); print('working', flush=True)\n"
            f"import subprocess; subprocess.run([sys.executable, '-c', {child!r}])"
        )

    def started(self):
        return self._ready.exists()

    def ended(self):
        try:
            with FileLock(self._lock, timeout=0):
                return True
        except Timeout:
            return False


async def test_every_change_is_in_a_patch_that_applies(repository, folder):
    command = python("""
Path('src/old.txt').write_text('committed\\n'); os.system('git commit -qam Change')
Path('new.txt').write_text(sys.stdin.read()); Path('blob').write_bytes(bytes(range(256)))
print('done', file=sys.stderr)
""")
    result = await run_command(command, "$(the plan)\n", repository, folder)
    assert (result["ok"], result["exit_code"], result["output"]) == (True, 0, "done\n")
    assert "+committed" in result["diff"] and "+$(the plan)" in result["diff"]
    assert git(repository, "status", "--porcelain") == ""
    assert git(repository, "rev-list", "--count", "--all") == "1"
    assert len(git(repository, "worktree", "list").splitlines()) == 1
    subprocess.run(shlex.split(result["apply"]), check=True)
    assert (repository / "blob").read_bytes() == bytes(range(256))
    assert recover(repository, folder)["diff"] == result["diff"]


async def test_a_project_may_be_a_folder_of_a_repository(repository, folder):
    result = await run_command(python("os.remove('old.txt')"), "", repository / "src", folder)
    subprocess.run(shlex.split(result["apply"]), check=True)
    assert not (repository / "src/old.txt").exists()


async def test_a_failure_keeps_the_end_of_its_output(repository, folder, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "made-up-token")
    command = python("print('x' * 100_000, os.environ['SOME_TOKEN']); sys.exit(3)")
    result = await run_command(command, "unread " * 100_000, repository, folder)
    assert (result["ok"], result["exit_code"], result["diff"]) == (False, 3, "")
    assert "are cut" in result["output"] and result["output"].endswith("x [key]\n")
    assert len(result["output"]) < OUTPUT_LIMIT + 500


async def test_a_hanging_command_times_out(repository, folder):
    result = await run_command(python("import time; time.sleep(600)", 0.05), "", repository, folder)
    assert (result["ok"], result["timed_out"]) == (False, True)


async def test_cancelling_ends_the_whole_group_and_loses_nothing(repository, folder, home):
    hanging = Hanging(home)
    task = asyncio.create_task(run_command(hanging.command, "", repository, folder))
    await until(hanging.started)
    task.cancel()
    await until(hanging.ended)
    await asyncio.wait([task])
    result = await run_command(python("pass"), "", repository, folder)
    assert result["diff"] == "" and "+half" in (folder / "changes-1.patch").read_text()


async def test_a_killed_run_takes_its_command_with_it(repository, folder, home):
    hanging = Hanging(home)
    script = f"""
import asyncio
from pathlib import Path
from moollm_committee.models.agents.commands import Command, run_command
asyncio.run(run_command({hanging.command!r}, "", Path.cwd(), Path({str(folder)!r})))
"""
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        await until(hanging.started)
        process.kill()
    await until(hanging.ended)
    result = recover(repository, folder)
    assert (result["ok"], result["output"]) == (False, "working\n")
    assert "+half" in Path(result["patch"]).read_text()


def test_there_may_be_nothing_to_recover(repository, folder):
    assert recover(repository, folder)["diff"] == ""


async def test_an_uncommitted_program_runs_with_a_warning(repository, folder):
    (repository / "tool").write_text("#!/bin/sh\necho ran\n")
    (repository / "tool").chmod(0o755)
    command, warnings = check_command("t", Config(commands={"t": Command(("./tool",))}), repository)
    assert "1 uncommitted change" in warnings[0]
    assert (await run_command(command, "", repository, folder))["output"] == "ran\n"


async def test_codex_is_built_in(repository, folder, monkeypatch):
    codex.install(monkeypatch, model="configured")
    command, warnings = check_command("codex", Config(), repository)
    assert "configured" in command.run and not warnings
    assert "+The plan" in (await run_command(command, "The plan", repository, folder))["diff"]


def test_what_cannot_run_is_refused(project, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(project.parent))
    config = Config(commands={"build": python("pass"), "gone": Command(("./gone",))})
    for name, complaint in [("biuld", 'mean "build"'), ("gone", "missing"), ("build", "not a git")]:
        with pytest.raises(InputError, match=complaint):
            check_command(name, config, project)
    git(project, "init")
    with pytest.raises(InputError, match="with a commit"):
        check_command("build", config, project)
