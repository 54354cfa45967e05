"""A cap on cost holds by the provider's own bill, and a cap that is enough finishes."""

import json
import random
import threading
import time
from collections import Counter

import pytest

from moollm_committee.models import pacing
from tests.support import processes
from tests.support.command import Command, write
from tests.support.protocols import PROTOCOLS, arguments, finish
from tests.support.server import CutOff, Garbled, Reset, Server, Status

INPUT, OUTPUT = 3, 15  # US dollars for a million tokens.
UNLIMITED = 100_000  # What a model writes when it is given no limit.


class Till(Server):
    """Bills by its own count. With `long_winded`, every reply uses all of its limit."""

    def __init__(self):
        super().__init__()
        self.charges = []
        self.ceiling = None
        self.long_winded = False
        self.bytes_a_token = 3

    @property
    def bill(self):
        return sum(self.charges)

    def violation(self, seen):
        if self.ceiling and limit_of(seen) and limit_of(seen) > self.ceiling:
            return Status(400, f"max_tokens must be at most {self.ceiling}")
        return None

    def answer(self, seen):
        answer = super().answer(seen)
        answer.input_tokens = int(len(seen.prompt.encode()) / self.bytes_a_token)
        if self.long_winded or answer.fault or not limit_of(seen):
            answer.written = limit_of(seen) or UNLIMITED
        if not isinstance(answer.fault, Status):
            self.charges.append((answer.input_tokens * INPUT + answer.output_tokens * OUTPUT) / 1e6)
        return answer


def limit_of(seen):
    return seen.body.get("max_tokens") or seen.body.get("max_completion_tokens")


@pytest.fixture
def server(home, monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_WAIT", 0.001)
    prices = {f"openai/{name}": {"input": INPUT, "output": OUTPUT} for name in ("mock", "other")}
    write(home / "config.yml", json.dumps({"prices": prices}))
    with Till() as till:
        yield till


@pytest.mark.parametrize(
    "fault", [Reset(), Garbled(), Garbled(declared=True)], ids=["reset", "short", "half"]
)
def test_lost_replies_count_across_resumes(fault, committee, server):
    server.respond = lambda seen: fault
    committee.ask("--protocol", "quick", "--max-cost", 0.04)
    spent, requests = server.bill, len(server.requests)
    for _ in range(2):
        result = committee("resume", "last", "--json")
    assert (result.code, len(server.requests)) == (4, requests)
    assert 0 < spent <= result.json["usage"]["cost"] == result.json["usage"]["lost_cost"] <= 0.04
    assert "replies lost on their way" in committee("show", "last").out


def test_a_refused_request_costs_nothing(committee, server):
    faults = iter([Status(429), Status(500), Status(400, "No temperature here.")])
    server.respond = lambda seen: next(faults, None)
    usage = committee.ask("--protocol", "solo", "--max-cost", 0.03).json["usage"]
    assert usage["calls"] >= 3
    assert (usage["cost"], usage["lost_cost"]) == (pytest.approx(server.bill), 0)


@pytest.mark.parametrize(
    ("complaint", "lowered"),
    [
        ("max_tokens must be at most 600", 600),
        ("max_tokens is too large: 33192. This model supports at most 600 completion tokens.", 600),
        ("Invalid max_tokens value, the valid range of max_tokens is [1, 600]", 600),
        ("max_tokens: 33,192 > 600, which is the maximum for model-2-20250101", 600),
        ("`max_tokens` must be less than or equal to `600`, below the `context_window`", 600),
        ("max_tokens is too high", 518),
    ],
)
def test_a_rejected_limit_is_lowered(complaint, lowered, committee, server):
    server.violation = lambda seen: Status(400, complaint) if limit_of(seen) > 600 else None
    result = committee.ask("--protocol", "vote", "--max-cost", 5)
    assert (result.code, min(map(limit_of, server.requests))) == (0, lowered)
    assert result.json["notes"][-1] == f"openai/mock has its replies limited to {lowered} tokens."


def test_a_tight_cap_lowers_the_room_for_replies_and_says_so(committee, server):
    result = committee.ask("--protocol", "solo", "--max-cost", 0.1)
    assert (result.code, set(map(limit_of, server.requests))) == (0, {4149})
    assert result.json["notes"] == [
        "openai/mock had less room for replies, to fit the cap on cost."
    ]


def test_a_reply_that_was_cut_off_waits_for_a_cap_with_more_room(committee, server):
    server.respond = lambda seen: CutOff() if limit_of(seen) < 14_000 else None
    result = committee.ask("--protocol", "solo", "--max-cost", 0.1)
    assert (result.code, len(server.requests)) == (4, 1)
    assert committee("resume", "last", "--max-cost", 2).code == 0


def test_under_a_cap_no_request_goes_without_a_limit(committee, server):
    server.violation = lambda seen: limit_of(seen) and Status(400, "Unknown field: max_tokens")
    result = committee.ask("--protocol", "vote", "--max-cost", 5)
    assert (result.code, set(map(limit_of, server.requests))) == (1, {33_192})
    assert "a cap on cost could not hold" in result.json["error"]["message"]
    assert committee.ask("--protocol", "vote").code == 0


def test_a_server_that_reports_no_usage_cannot_pass_the_cap(committee, server):
    whole, server.long_winded = server.whole, True
    server.whole = lambda seen, answer: whole(seen, answer) | {"usage": None}
    result = committee.ask("--max-cost", 0.2)
    assert result.code == 4 and 0.1 < server.bill <= 0.2
    assert "reported no usage" in " ".join(result.json["notes"])


def test_a_cap_of_twice_the_true_cost_is_enough(committee, server):
    true = committee.ask("--protocol", "quick").json["usage"]["cost"]
    result = committee.ask("--protocol", "quick", "--max-cost", 2 * true)
    assert (result.code, result.json["usage"]["calls"]) == (0, 18)


@pytest.mark.parametrize("mode", ["per-persona", "speed-of-light"])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_cap_that_the_dry_run_names_is_enough(protocol, mode, committee, server):
    chance = random.Random(protocol)
    figures = (f"{chance.randrange(10**5)},{chance.random():.3f}\n" for _ in range(8_000))
    server.long_winded, server.bytes_a_token = True, 1.2
    asked = [*arguments(protocol), "--file", write("figures.csv", "".join(figures))]
    preview = committee.ask(*asked, "--mode", mode, "--dry-run")
    if preview.code:
        assert (mode, "cannot run at speed of light" in preview.err) == ("speed-of-light", True)
        return
    cap = preview.json["cap_needed"]
    result = finish(committee, committee.ask(*asked, "--mode", mode, "--max-cost", cap))
    assert result.code == 0 and 0 < server.bill <= cap


def test_the_bill_never_passes_the_cap(server, capsys):
    """Through lost replies, rejected limits, retries, kills and resumes, in seeded mixes."""
    met = Counter()
    for seed in range(12):
        with Till() as till:
            chance = random.Random(seed)
            cap = chance.choice([0.05, 0.15, 0.4, 2])
            ending = drive(Command(till, capsys), till, chance, cap, met)
            assert till.bill <= ending["usage"]["cost"] + 1e-6 <= cap + 2e-6, seed
            assert all(map(limit_of, till.requests))
            met[ending["status"]] += 1
            met["lowered"] += any("limited to" in note for note in ending["notes"])
    kinds = ("Reset", "Garbled", "Status", "killed", "lowered", "paused", "accepted")
    assert all(met[kind] >= 2 for kind in kinds), met


def drive(committee, till, chance, cap, met):
    till.ceiling, till.long_winded = chance.choice([None, 300, 600]), chance.random() < 0.5
    till.bytes_a_token = chance.choice([2.2, 4])
    faults = [Reset(), Garbled(), Status(500), Status(429), "not JSON"]
    script = iter([chance.choice(faults) if chance.random() < 0.2 else None for _ in range(999)])
    hold, held, free = chance.randint(1, 4), threading.Event(), threading.Event()

    def respond(seen):
        if len(till.requests) >= hold and not free.is_set():
            held.set()
            return free.wait(60) and Reset()  # Billed, although nobody is left to read it.
        met[type(fault := next(script)).__name__] += 1
        return fault

    till.respond = respond
    asked = ["--protocol", "quick", "--size", 3, "--max-cost", cap, *committee.model]
    process = processes.start("ask", "Should we?", *asked)
    while process.is_alive() and not held.is_set():
        time.sleep(0.002)
    met["killed"] += held.is_set()
    process.kill()
    process.join()
    free.set()
    for _ in range(3):
        ending = committee("resume", "last", "--json").json
    return ending
