"""The grammars have no recursion, so each can be read as a regular expression."""

import json
import re

import pytest

from moollm_committee.engine.aids import shortened
from moollm_committee.engine.citing import Citable
from moollm_committee.engine.prompts import attachment
from moollm_committee.engine.schemas import SchemaBuilder
from moollm_committee.models.embedded.blanks import BlankFiller
from moollm_committee.rules.citations import locate
from moollm_committee.runs import Client
from moollm_committee.specs.attachment import Attachment
from moollm_committee.specs.protocols.shapes import Shape
from tests.support.calling import BALLOT

TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\[(?:\\.|[^]\\])*]|[a-z]\w*| ')

CART = 'def total(prices):\n\treturn sum(prices)  # "Net". Tax comes later.\n\nx = 1\n'
PROMPT = [attachment(Attachment("cart.py", CART)), "Fix the total in cart.py or tax.py."]


def pattern(grammar):
    rules = dict(line.split(" ::= ") for line in grammar.strip().split("\n"))

    def expand(match):
        token = match[0].strip()
        if token.startswith('"'):
            return f"(?:{re.escape(json.loads(token))})"
        if token.startswith("["):
            return "[" + token[1:].replace("[", "\\[")
        return f"(?:{TOKEN.sub(expand, rules[token])})" if token.isalnum() else token

    return TOKEN.sub(expand, "root")


def accepts(schema, value, **style):
    """Whether a model that wants to write `value` is able to."""
    wanted = json.dumps(value, ensure_ascii=False, **style)

    def fill(text, grammar):
        rest = wanted.removeprefix(text)
        starts = (rest[:n] for n in range(len(rest), 0, -1))
        return next((start for start in starts if re.fullmatch(pattern(grammar), start)), "]")

    filler = BlankFiller(fill, PROMPT, {})
    try:
        filler.write(shortened(schema))
    except json.JSONDecodeError:
        return False
    return filler.text == wanted


def test_a_comma_goes_on_with_a_list_whatever_follows_it():
    written = iter(['a",],', 'b",]}', 'c"],,'])
    filler = BlankFiller(lambda text, grammar: next(written), PROMPT, {})
    filler.write({"type": "array", "items": text(x_sentences=0), "minItems": 1, "maxItems": 9})
    assert json.loads(filler.text) == ["a", "b", "c"]


def text(**keys):
    return {"type": "string"} | {key.replace("_", "-"): value for key, value in keys.items()}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"enum": ["是", 'a "b" \\ \n', "🙂", 3]}, ["是", 'a "b" \\ \n', "🙂", 3], ["否", "3"]),
        ({"type": "boolean"}, [True, False], ["true"]),
        ({"type": "integer", "minimum": -1, "maximum": 10}, [-1, 0, 10], [-2, 11, 1.0]),
        ({"type": "integer", "minimum": 0}, [0, 123456], [-1, 1.5]),
        ({"type": "number", "minimum": 0, "maximum": 1}, [0.0, 0.3, 1.0], [1.1, 0.25, -0.1]),
        ({"type": "number"}, [-3, 2.25], ["2"]),
        ({"type": "array", "items": {"type": "boolean"}}, [[], [True] * 3], [[True] * 4]),
        ({"type": "array", "items": {"enum": [1, 2, 3, 4]}}, [[1, 2, 3, 4]], [[1] * 5]),
        ({"type": "array", "items": {"enum": [1]}, "minItems": 7}, [[1] * 7], [[1] * 6, [1] * 8]),
        ({"type": "array", "items": {"enum": [1]}, "maxItems": 1}, [[], [1]], [[1, 1]]),
        ({"type": "array", "items": {"enum": [1]}, "maxItems": 0}, [[]], [[1]]),
        (
            {"type": "array", "items": {"type": "object", "properties": {"a": text(x_lead="So")}}},
            [[], [{"a": "So be it."}], [{"a": "So be it."}] * 3],
            [[{"a": "No."}], [{}]],
        ),
        ({"type": "object", "properties": {}}, [{}], [{"a": 1}]),
        (
            text(),
            ["One.", "One! Two?", "好。"],
            ["", "No stop", "A. B. C.", "a" * 300 + "."],
        ),
        (
            text(x_sentences=1),
            ["Use 3.12.1 in cart.py, e.g. now (i.e. by 3.5).", "Long " * 30 + "and $1,000 more."],
            ["A. B.", "A gain.py.", "Two  spaces.", "Long " * 30 + "and, more."],
        ),
        (text(x_sentences=0), ["A title", 'He said "go". Then {x}'], ["", "a\nb", "a" * 200]),
        (text(x_lead='So "x" ', x_sentences=1), ['So "x" it is.'], ['So "x"it is.', "It is."]),
    ],
)
def test_what_a_schema_allows(schema, good, bad):
    assert [value for value in good + bad if accepts(schema, value)] == good


def test_a_choice_of_one_is_not_put_to_the_model():
    filler = BlankFiller(lambda text, grammar: pytest.fail("The model was asked."), PROMPT, {})
    filler.write({"type": "array", "items": {"enum": ["Only é."]}, "minItems": 1, "maxItems": 1})
    assert filler.text == '["Only é."]'


def test_the_lead_follows_the_choice():
    def ballot(vote, says):
        reason = f"I say {says} because it works."
        return {"vote": vote, "reason": reason, "confidence": 0.5, "tags": ["a", "b"]}

    assert accepts(BALLOT, ballot("yes", "aye")) and accepts(BALLOT, ballot("no", "nay"))
    assert not accepts(BALLOT, ballot("yes", "nay"))
    assert not accepts(BALLOT, ballot("yes", "aye"), indent=1)


def test_a_quotation_can_only_be_a_passage_of_its_file():
    files = [Attachment("cart.py", CART), Attachment("tax.py", "Not in view.")]
    plan = Client().plan({"question": "Is it?", "attachments": files})
    citation = SchemaBuilder((), Citable(plan), list).schema(Shape("citation"))
    real = ["def total(prices):", 'return sum(prices) # "Net".', "Tax comes later."]
    invented = ["return sum(prices) * 2", "x = 1", PROMPT[1], "## File: cart.py"]
    quotes = [it for it in real + invented if accepts(citation, {"file": "cart.py", "quote": it})]
    assert quotes == real
    assert [locate(it, CART, ())["line"] for it in quotes] == [1, 2, 2]
    assert accepts(citation, {"file": "tax.py", "quote": "Anything at all"})
