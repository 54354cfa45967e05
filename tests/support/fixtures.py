import pytest

from tests.support.command import Command
from tests.support.protocols import PROTOCOLS


def pytest_addoption(parser):
    about = "Seeded moments at which to kill a run. By default, one for each protocol."
    parser.addoption("--kills", type=int, default=len(PROTOCOLS), help=about)


def pytest_generate_tests(metafunc):
    if "moment" in metafunc.fixturenames:
        metafunc.parametrize("moment", range(metafunc.config.getoption("kills")))


@pytest.fixture
def committee(server, capsys):
    return Command(server, capsys)
