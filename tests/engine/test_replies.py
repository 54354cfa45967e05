import json
import random

import pytest

from moollm_committee.engine.replies import read_partial, read_reply
from moollm_committee.engine.schemas import SchemaBuilder
from moollm_committee.errors import ReplyError
from moollm_committee.messages import Reply
from moollm_committee.specs.protocols.shapes import Shape

BALLOT = Shape(
    "object",
    fields={
        "vote": Shape("position"),
        "reason": Shape("text"),
        "confidence": Shape("number", low=0, high=1),
    },
)
SCHEMA = SchemaBuilder([], [], list).schema(BALLOT)
CLEAN = {"vote": "yes (support)", "reason": "It {works}.", "confidence": 0.5}
TEXT = json.dumps(CLEAN)
DRAFT = json.dumps(CLEAN | {"vote": "no (oppose)"})


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{TEXT}\n```",
        f"Here is my vote, {{as asked}}: {TEXT} I hope that helps. {{}}",
        f"<think>Perhaps {DRAFT}</think>\n{TEXT}",
        f"{TEXT}<think>Or {DRAFT}</think>",
        f"First {DRAFT}, but on reflection {TEXT}",
        json.dumps(CLEAN | {"vote": " SUPPORT\u200b"}),
        json.dumps(CLEAN | {"vote": "Yes"}),
        json.dumps(
            {"Vote": "YES (Support)", "reason": " It {works}. ", "confidence": "0.5", "extra": 1}
        ),
    ],
)
def test_the_final_object_is_found_and_tidied(text):
    assert read_reply(Reply(text), SCHEMA) == CLEAN


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(TEXT, cut_off=True), "cut off"),
        (Reply(" \n"), "empty"),
        (Reply("", refusal="No."), "refused"),
        (Reply("I vote yes."), "no JSON"),
        (Reply(f"<think>{DRAFT}"), "no JSON"),
        (Reply("{}"), "'vote' is a required"),
        (Reply(json.dumps(CLEAN | {"vote": "abstain"})), "vote"),
        (Reply(json.dumps(CLEAN | {"confidence": 80})), "confidence"),
        (Reply(json.dumps(CLEAN | {"confidence": float("nan")})), "confidence"),
        (Reply(json.dumps(CLEAN | {"reason": ""})), "reason"),
        (Reply('{"a":' * 100_000), "no JSON"),
    ],
)
def test_an_unreadable_ballot_is_never_a_vote(reply, reason):
    with pytest.raises(ReplyError, match=reason):
        read_reply(reply, SCHEMA)


def test_an_unfinished_reply_is_read_as_far_as_it_goes():
    assert read_partial('```json\n{"vote": "no (oppose)", "reason": "It wo') == {
        "vote": "no (oppose)",
        "reason": "It wo",
    }


@pytest.mark.parametrize("seed", range(10))
def test_any_damage_gives_a_valid_reply_or_our_own_error(seed):
    chance = random.Random(seed)
    debris = [
        *'{}[]",:\\\n',
        "\\ud800",
        "1e999",
        "9" * 5000,
        "null",
        "<think>",
        "</think>",
        "true",
        "[[]]",
    ]
    outcomes = set()
    for _ in range(300):
        text = TEXT
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(debris) + text[at + chance.choice([0, 0, 1, 3]) :]
        assert isinstance(read_partial(text), dict)
        try:
            value = read_reply(Reply(text), SCHEMA)
        except ReplyError:
            outcomes.add("error")
            continue
        outcomes.add("read")
        assert value["vote"] in SCHEMA["properties"]["vote"]["enum"]
        assert 0 <= value["confidence"] <= 1
        assert value["reason"].encode()
    assert outcomes == {"error", "read"}
