"""Running another program so that nothing it starts is left behind."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

_GRACE = 2.0
# Its input closes when this process is done with the group or dies, even by SIGKILL.
_WATCHDOG = "import os, sys; sys.stdin.read(); os.killpg(int(sys.argv[1]), 9)"


async def run(
    argv: Sequence[str],
    stdin: str,
    *,
    cwd: Path,
    log: Path,
    timeout: float,
    env: Mapping[str, str] | None = None,
) -> int | None:
    """The exit code, or None after `timeout`. There is no shell, and all output goes to `log`."""
    argv = [shutil.which(argv[0]) or argv[0], *argv[1:]]  # Windows finds a .cmd only this way.
    # Files cannot fill up as pipes do, and the log survives a crash.
    with tempfile.TemporaryFile() as source, log.open("wb") as sink:
        source.write(stdin.encode(errors="replace"))
        source.seek(0)
        process = subprocess.Popen(
            argv, stdin=source, stdout=sink, stderr=sink, cwd=cwd, env=env, start_new_session=True
        )
    watchdog = _watch(process)
    try:
        async with asyncio.timeout(timeout):
            while process.poll() is None:  # Waiting in threads could use up the loop's few.
                await asyncio.sleep(0.02)
            return process.returncode
    except TimeoutError:
        return None
    finally:
        await asyncio.shield(
            asyncio.get_running_loop().run_in_executor(None, _end, process, watchdog)
        )


if sys.platform == "win32":

    def _watch(process: subprocess.Popen[bytes]) -> None:
        """Windows has no process groups to watch."""

    def _end(process: subprocess.Popen[bytes], watchdog: None) -> None:
        if process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        process.wait()

else:

    def _watch(process: subprocess.Popen[bytes]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHDOG, str(process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def _end(process: subprocess.Popen[bytes], watchdog: subprocess.Popen[bytes]) -> None:
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(_GRACE)
        watchdog.communicate()
        process.wait()
