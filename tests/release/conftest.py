"""What each release offered and stored. Later versions must keep to it, so never edit these."""

import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/promised.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def promised(release):
    return json.loads((release / "promised.json").read_text("utf-8"))


@pytest.fixture
def own_copies(release, project):
    """The release's YAML files, as a user who copied them has them."""
    shutil.copytree(release / "yaml", project, dirs_exist_ok=True)
