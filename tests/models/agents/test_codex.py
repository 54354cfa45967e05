import json

import pytest

from moollm_committee.errors import InputError, ProviderError
from moollm_committee.specs.config import Config, Price
from tests.support import codex
from tests.support.calling import ballot


@pytest.fixture
def codex_home(monkeypatch):
    return codex.install(monkeypatch, model="configured")


async def test_a_seat_runs_read_only(connect, codex_home):
    call = connect("codex/chosen", None, Config(prices={"codex/chosen": Price(1, 10)}))
    reply = await call()
    seen = json.loads((codex_home / "calls.jsonl").read_text())
    assert (seen["sandbox"], seen["model"]) == ("read-only", "chosen")
    assert seen["prompt"] == ballot().text() and "x-" not in str(seen["schema"])
    assert json.loads(reply.text)["vote"] == "yes"
    assert (reply.usage.cached_tokens, reply.usage.cost) == (400, pytest.approx(0.0015))
    assert "codex-cli 0.0.0" in call.heard.notices[0]


async def test_bare_codex_means_its_configured_model(connect, codex_home):
    assert connect("codex").model.id == "codex/configured"
    (codex_home / "config.toml").write_text("")
    with pytest.raises(InputError, match="no configured model"):
        connect("codex")


async def test_a_failing_doctor_stops_it_before_any_call(connect, codex_home):
    (codex_home / "doctor.txt").write_text("x reachability\n15 ok | 10 fail")
    with pytest.raises(InputError, match="reachability 15 ok"):
        await connect("codex")()
    assert not (codex_home / "calls.jsonl").exists()


async def test_a_missing_program_is_named(connect, monkeypatch, project):
    monkeypatch.setenv("PATH", str(project))
    with pytest.raises(InputError, match="not on the PATH"):
        await connect("codex/chosen")()


@pytest.mark.parametrize(
    ("reason", "fault"),
    [
        ("unexpected status 401 Unauthorized", "refused"),
        ("You've hit your usage limit", "refused"),
        ("stream disconnected", "unavailable"),
    ],
)
async def test_a_failed_turn_is_reported_and_not_retried(connect, codex_home, reason, fault):
    (codex_home / "failure.txt").write_text(reason)
    call = connect("codex")
    with pytest.raises(ProviderError, match=reason) as raised:
        await call()
    assert (raised.value.fault, call.heard.sent) == (fault, 1)


async def test_a_turn_times_out(connect, codex_home, monkeypatch):
    monkeypatch.setattr("moollm_committee.models.agents.agent.TURN_TIMEOUT", 0)
    with pytest.raises(ProviderError, match="did not finish"):
        await connect("codex")()
