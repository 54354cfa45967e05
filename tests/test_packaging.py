import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def test_the_wheel_works_outside_the_checkout(project, committee):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(project), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall("site")
        packed = set(archive.namelist())
    files = (ROOT / "moollm_committee").rglob("*.*")
    sources = (path for path in files if "__pycache__" not in path.parts)
    assert {path.relative_to(ROOT).as_posix() for path in sources} <= packed

    Path("site/moollm_committee/shipped/committees/default.yml").write_text("members: [vic, joe]")
    command = [sys.executable, "-m", "moollm_committee", "ask", "Go?", "--json", *committee.model]
    environment = os.environ | {"PYTHONPATH": str(project / "site")}
    result = json.loads(subprocess.check_output(command, env=environment))
    assert result["status"] == "accepted"
    assert result["models"].keys() == {"vic", "joe", "clerk", "evaluator"}


@pytest.mark.parametrize(
    ("system", "machine", "version", "has_wheel"),
    [
        ("linux", "x86_64", "#1 SMP", True),
        ("linux", "aarch64", "#1 SMP", True),
        ("linux", "armv7l", "#1 SMP", False),
        ("win32", "AMD64", "10.0.26100", True),
        ("win32", "ARM64", "10.0.26100", False),
        ("win32", "x86", "10.0.19045", False),
        ("darwin", "x86_64", "Darwin Kernel Version 19.6.0: Tue Jun 21", False),
        ("darwin", "arm64", "Darwin Kernel Version 21.6.0: Mon Jun 24", False),
        ("darwin", "x86_64", "Darwin Kernel Version 22.1.0: Sun Oct  9", True),
        ("darwin", "arm64", "Darwin Kernel Version 25.0.0: Wed Sep 17", True),
        ("freebsd14", "arm64", "FreeBSD 14.1-RELEASE", False),
    ],
)
def test_xllamacpp_is_asked_for_only_where_it_has_a_wheel(system, machine, version, has_wheel):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    markers = [it.marker for it in map(Requirement, declared) if it.name == "xllamacpp"]
    platform = {"sys_platform": system, "platform_machine": machine, "platform_version": version}
    assert any(marker.evaluate(platform) for marker in markers) == has_wheel
