from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from moollm_committee.project.attachments.screen import Policy
from moollm_committee.project.workspace.files import Workspace


@pytest.fixture
def cache(home):
    return home / "workspaces"


@pytest.fixture
def opened(project):
    """Writes files in the project, and gives an indexed workspace that keeps its `survey`."""
    with ExitStack() as stack:

        def opened(files=None, root=".", attached=(), progress=lambda *_: None, **policy):
            for name, content in (files or {}).items():
                (path := project / name).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            workspace = Workspace(root and Path(root), attached, project, Policy(**policy))
            workspace.survey = stack.enter_context(closing(workspace)).index(progress)
            return workspace

        yield opened
