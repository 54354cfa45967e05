import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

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
