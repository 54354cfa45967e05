"""What all coding agents share. A subclass says how to start its program and read its output."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from moollm_committee.errors import InputError, ProviderError
from moollm_committee.messages import Reply, Request
from moollm_committee.models.agents import processes
from moollm_committee.models.backend import Backend, Observer
from moollm_committee.models.failures import classify
from moollm_committee.redaction import without_keys

TURN_TIMEOUT = 900.0
CHECK_TIMEOUT = 60.0

_NO_ACCESS = re.compile(r"/login|not logged in|issue with the selected model", re.IGNORECASE)
_ALLOWANCE_USED = re.compile(r"hit your [\w ]*limit|(usage|spend) limit reached", re.IGNORECASE)


class Invocation(NamedTuple):
    """How to run an agent's program for one request."""

    arguments: Sequence[str]
    stdin: str  # The prompt, which may be too long for a command line.
    variables: Mapping[str, str] = {}  # Added to the environment.
    notices: Sequence[str] = ()


class Agent(Backend):
    """A coding agent's command. It can take a seat, and carry out a plan."""

    title: ClassVar[str]
    program: ClassVar[str]
    package: ClassVar[str]  # On npm.
    reach: ClassVar[str]  # What a seat can read, in words that follow "and".

    _version = ""

    @staticmethod
    @abstractmethod
    def configured_model() -> str:
        """What the agent's bare name means."""

    @staticmethod
    @abstractmethod
    def proposed_models() -> list[str]:
        """For `committee setup`: the first choice, and another to set against it."""

    @classmethod
    @abstractmethod
    def check_health(cls, version: str) -> None:
        """Raise InputError unless the installed program can work. No model is called."""

    @staticmethod
    @abstractmethod
    def executor_arguments(model: str) -> list[str]:
        """Those with which it reads a plan from standard input, and changes its folder."""

    @abstractmethod
    def turn(self, request: Request, scratch: Path) -> Invocation:
        """A run that changes nothing. `scratch` is a private folder, which lasts until `reply`."""

    @abstractmethod
    def reply(self, output: str, scratch: Path) -> Reply | None:
        """None if the output holds no outcome. Raises `failure` if it reports one."""

    @staticmethod
    def full_name(model: str) -> str:
        """What its provider calls a model for which the agent has a short name."""
        return model

    @staticmethod
    def warnings() -> list[str]:
        """What the user should know before it runs."""
        return []

    @classmethod
    def ready_version(cls) -> str:
        """The program's version, once it is known to be installed and healthy."""
        answer = cls.ask("--version")
        if answer.returncode:
            message = f"`{cls.program} --version` failed: {tail(answer.stdout)}"
            raise InputError(message, f"Reinstall {cls.title}.")
        version = tail(answer.stdout, lines=1)
        cls.check_health(version)
        return version

    @classmethod
    def ask(cls, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Runs the program in an empty folder, so that no project's settings take effect."""
        if not (program := shutil.which(cls.program)):
            raise InputError(
                f"{cls.title} is not on the PATH.",
                f"Install it with `npm install -g {cls.package}`.",
            )
        try:
            with tempfile.TemporaryDirectory() as empty:
                return subprocess.run(
                    [Path(program).absolute(), *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    cwd=empty,
                    encoding="utf-8",
                    errors="replace",
                    timeout=CHECK_TIMEOUT,
                )
        except (OSError, subprocess.TimeoutExpired) as error:
            message = f"`{cls.program} {' '.join(arguments)}` failed: {error}"
            raise InputError(message, "Run it to see why.") from error

    def check(self) -> None:
        self._version = self.ready_version()

    async def prepare(self, observer: Observer) -> None:
        observer.notice(f"{self.model.id} runs on {self._version}, and {self.reach}.")

    async def send(self, request: Request, observer: Observer, stream: bool) -> Reply:
        observer.status(f"{self.title} is working")
        with tempfile.TemporaryDirectory() as name:
            scratch, log = Path(name), Path(name, "log")
            turn = self.turn(request, scratch)
            for notice in turn.notices:
                observer.notice(notice)
            code = await self._run(turn, Path(self.model.folder or scratch), log)
            output = log.read_text("utf-8", "replace")
            if (reply := self.reply(output, scratch)) is None:
                raise self.failure(tail(output) or f"exit code {code}, and no reply")
            return reply

    def failure(self, reason: str, status: int | None = None) -> ProviderError:
        """Never a `RetryableError`: the agent has made its own retries by now."""
        reason = tail(reason)
        if _ALLOWANCE_USED.search(reason):
            remedy = "Wait until the limit resets, or choose another model."
            return ProviderError(f"{self.model.id} failed: {reason}", remedy, "refused")
        error = classify(self.model.id, status, reason)
        if error.fault == "refused" or _NO_ACCESS.search(reason):
            remedy = f"Run `{self.program}`, and check its login, credit and models."
            return ProviderError(error.message, remedy, "refused")
        billed = not status and error.fault == "unavailable"
        return ProviderError(error.message, error.remedy, error.fault, billed=billed)

    async def _run(self, turn: Invocation, folder: Path, log: Path) -> int:
        if not folder.is_dir():
            message = f"{self.model.id} works in the run's folder, {folder}, which is gone."
            raise ProviderError(message, "Put it back, or choose another model.", "rejected")
        argv, env = [self.program, *turn.arguments], {**os.environ, **turn.variables}
        try:
            code = await processes.run(
                argv, turn.stdin, cwd=folder, log=log, timeout=TURN_TIMEOUT, env=env
            )
        except OSError as error:
            message = f"{self.title} could not be started: {error.strerror}."
            raise ProviderError(message, "Run `committee doctor`.", "rejected") from error
        if code is None:
            message = f"{self.model.id} did not finish in {TURN_TIMEOUT:g} s."
            remedy = "Try again, or give it a narrower task."
            raise ProviderError(message, remedy, "unavailable", billed=True)
        return code


def events(output: str, kind: str) -> Iterator[dict[str, Any]]:
    """The JSON objects of one `type`. Each line holds one, a list of them, or a diagnostic."""
    for line in output.split("\n"):
        with suppress(ValueError):
            value = json.loads(line)
            for event in value if isinstance(value, list) else [value]:
                if isinstance(event, dict) and event.get("type") == kind:
                    yield event


def tail(output: str, lines: int = 3) -> str:
    """The end of a program's output, fit to show and to journal."""
    return without_keys(" ".join(output.strip().splitlines()[-lines:]))[-500:]


def read_settings(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    """An agent's own file of settings, which need not exist."""
    try:
        return dict(parse(path.read_text("utf-8-sig")))
    except FileNotFoundError:
        return {}
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}", "Mend that file.") from error
