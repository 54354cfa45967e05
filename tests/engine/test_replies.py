import json
import random
from pathlib import Path

import pytest

from moollm_committee.engine.loose_json import read_partial
from moollm_committee.engine.replies import read_reply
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


def with_reason(written):
    return TEXT.replace(CLEAN["reason"], written)


@pytest.mark.parametrize(
    "reason",
    [
        r"\(x \ge 3\)",
        r"C:\Users",
        r"See C:\Users\new\temp\report.txt, or D:\temp\Old.",
        r"$\frac{a}{b} \times \beta \rho \theta \text{kg} \underline{x}$",
        r"\(a \neq b \to \tau\)",
        r"Match \bfoo\b, or \d+\.\w*",
        'He said "no", and left.',
        'Both "a" and "b" hold for \\(x\\).',
    ],
)
def test_what_was_left_unescaped_is_kept(reason):
    assert read_reply(Reply(with_reason(reason)), SCHEMA) == CLEAN | {"reason": reason}


def test_true_escapes_beside_it_are_still_read():
    written = r"\(x\)\nnext \"C:\Users\"\n\tOption B:\nnone C:\Users\nThen \\n \u00e9\r\n."
    meant = '\\(x\\)\nnext "C:\\Users"\n\tOption B:\nnone C:\\Users\nThen \\n é\r\n.'
    assert read_reply(Reply(with_reason(written)), SCHEMA)["reason"] == meant


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text,
        lambda text: f"Here it is:\n```json\n{text}\n```\nSay if {{more}} is needed.",
        lambda text: text.removesuffix("}") + "0,\n}",
        lambda text: text.replace('", "confidence": 0.5}', '"\n"confidence": 0.5}'),
    ],
    ids=["sound", "fenced", "a comma too many", "a comma too few"],
)
def test_long_markdown_with_code_is_read_to_the_letter(spoil):
    code = Path(__file__).read_text()  # Full of braces, quotes, backslashes and <think>.
    value = CLEAN | {"reason": f"```json\n{DRAFT}\n```\n\n## Code\n\n```python\n{code}```"}
    assert read_reply(Reply(spoil(json.dumps(value))), SCHEMA) == value


@pytest.mark.parametrize(
    "text",
    [
        '{"vote": "yes", "confidence": 1, "reason": "Use {x}',
        '{"vote": "yes", "confidence": 1, "reason": "Use {"a": "b"}',
        '{"vote": "yes", "confidence": 1, "reason": "Set "x", "y": "z" too"}',
        '{"vote": "yes", "reason": "Fine.", "confidence": 0.9 or 0.1}',
        '{"vote": "yes", "confidence": 1, "reason": }',
        f"First {DRAFT}, but on reflection {TEXT[:-9]}",
        f'{{"reason": "Do not write {DRAFT} but',
    ],
)
def test_a_repair_never_invents_or_drops_anything(text):
    with pytest.raises(ReplyError, match="unfinished or not valid"):
        read_reply(Reply(text), SCHEMA)


def test_no_beginning_of_a_reply_passes_for_the_whole():
    text = json.dumps({"vote": "yes", "confidence": 1, "reason": f'A {{"b"}} \\ {DRAFT} }} c'})
    for end in range(len(text)):
        with pytest.raises(ReplyError):
            read_reply(Reply(text[:end]), SCHEMA)


def test_an_unfinished_reply_is_mended_too():
    reason = "If \\(x \\ge 3\\),\nthen <think> is"
    assert read_partial(f'<think>{DRAFT}</think>{{"reason": "{reason}') == {"reason": reason}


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
