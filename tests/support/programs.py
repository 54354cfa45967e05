"""Makes a module of the tests into a command."""

import os
import sys
from pathlib import Path


def put_on_path(monkeypatch, program, module):
    """`program` runs the module's `main`, and comes first on the PATH."""
    program.parent.mkdir(parents=True)
    program.write_text(
        f"#!{sys.executable}\nimport sys\nsys.path.insert(0, {str(Path(__file__).parents[2])!r})\n"
        f"from {module} import main\nmain()\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
