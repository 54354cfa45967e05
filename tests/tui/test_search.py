"""Finding words in the transcript and on a page."""

import threading

import pytest

from moollm_committee.tui.widgets.phrase import Phrase
from tests.support.command import speaker
from tests.tui.conftest import QUICK, store_run


def marked(me, kind):
    """The text that has a match's background, from the top of the screen down."""
    colour = me.app.screen.query_one("SearchBox").get_component_rich_style(kind).bgcolor
    lines = me.app.screen._compositor.render_strips()
    parts = ("".join(it.text for it in line if it.style.bgcolor == colour) for line in lines)
    return [part for part in parts if part]


async def test_it_finds_turns_that_were_never_laid_out_and_draws_no_others(console):
    rare = {
        7: "The Deposit is late.",
        500: "no deposit, no deal",
        900: "word " * 6 + "a fat deposit",
    }
    await store_run(rare.get(n, f"Turn {n}.") for n in range(1000))
    async with console() as me:
        await me.enter("OPEN last")
        await me.sees("Turn 999.")
        me.type_ahead("\x06DEPOSIT")
        await me.sees("3 of 3 ", "Turn 901.")
        assert marked(me, "search--current") == ["deposit"]
        assert sum(it.text is not None for it in me.app.transcript.blocks) < 100
        await me.press("up")
        await me.sees("2 of 3 ", "no deposit, no deal")
        await me.press("enter", "enter")
        await me.sees("1 of 3 ", "The Deposit is late.")
        await me.press("(")
        await me.sees("no match")
        await me.press("ctrl+u", *"fat deposit")
        await me.sees("1 of 1 ")
        assert marked(me, "search--current") == ["fat", "deposit"]  # It is on two lines.
        await me.press("escape", "x")
        await me.until(lambda: "1 of 1" not in me.screen)
        assert "Turn 901." in me.screen
        assert me.app.prompt.value == "x"


async def test_it_counts_on_while_the_run_goes_on_and_keeps_its_place(console, server):
    floor = threading.Event()

    def respond(seen):
        if speaker(seen) != "Maya":
            floor.wait()
        return {"statement": "A zebra crossed."}

    server.respond = respond
    async with console(**QUICK) as me:
        try:
            await me.enter("DEBATE")
            await me.sees("A zebra")
            await me.press("tab")
            await me.press("/", *"zebra")
            await me.sees("1 of 1 ")
        finally:
            floor.set()
        await me.sees("Enter for SYNTHESIZE")
        said = sum("zebra" in str(it.value) for it in me.session.state.record if it.kind == "turn")
        await me.sees(f"1 of {said} ", "Opening statements")
        assert set(marked(me, "search--match")) == {"zebra"}
        await me.pilot.click(me.app.prompt)
        await me.sees("f1 Help")


async def test_a_page_is_searched_and_escape_closes_the_search_first(console):
    async with console() as me:
        await me.press("f1")
        await me.sees("FORM-SMART")
        me.type_ahead("/quit\r")
        await me.sees("1 of 1 ", "QUIT")
        await me.press("escape")
        await me.until(lambda: "1 of 1" not in me.screen)
        assert "QUIT" in me.screen
        await me.press("escape", "/", "f3")
        await me.sees("Files")
        await me.press("ctrl+f", "escape")  # A list has nothing to search.
        assert me.app.prompt.value == "/"


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("the  RENT", "The rent, the rents", ["The rent", "the rent"]),
        ("the rent", "- pay the \n  rent", ["the rent"]),
        ("the rent", "▌ pay the\n▌ rent", ["the rent"]),
        ("the rent", "Pay the   Keep a\nrent      float", ["the rent"]),
        ("a float", "Pay the │ Keep a\nrent    │ float", ["a float"]),
        ("the rent", "the high\nrent, and the\nlow rent", []),
        ("er", "the\nrent", []),
        ("4.0 (net)", "400 (net) 4.0 (net)", ["4.0 (net)"]),
        ("租金", "我们的租\n  金太高", ["租 金"]),
    ],
)
def test_a_phrase_is_found_however_it_was_wrapped(phrase, text, found):
    lines = text.split("\n")
    matches = Phrase(phrase).matches(text)
    assert [" ".join(lines[y][start:end] for y, start, end in it) for it in matches] == found
