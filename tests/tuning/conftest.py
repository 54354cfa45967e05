import pytest

from moollm_committee.runs import Client
from tests.specs.conftest import library, write

__all__ = ["library", "write"]


@pytest.fixture
async def client():
    async with Client() as client:
        yield client
