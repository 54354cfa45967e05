"""Long replies can be read to their end, and no line is passed over."""

import re

import pytest
from textual import events

from tests.support.command import fields
from tests.tui.conftest import QUICK

LONG = "\n\n".join(f"Point {n} stands." for n in range(12))


def numbered(name, count):
    return "\n".join(f"{name}{n}." for n in range(count))


async def wheel(me, kind=events.MouseScrollDown):
    me.app.post_message(kind(None, 10, 10, 0, 0, 0, False, False, False))
    await me.pilot.pause()


async def test_a_verdict_opens_at_its_top_and_every_way_down_stops_at_the_bottom(console, server):
    server.respond = lambda seen: {"recommendation": LONG}
    async with console(**QUICK) as me:
        transcript = me.app.transcript
        await me.enter("RUN")
        await me.sees("Verdict", "Decision")
        top = me.screen
        await me.press(*["pagedown"] * 12)
        assert transcript.scroll_y == transcript.max_scroll_y
        assert "Verdict" not in me.screen
        bottom = me.screen
        assert bottom != top
        for keys in (["pageup", "end"], ["home", "x", "ctrl+end", "backspace"], ["pagedown"]):
            await me.press(*keys)
            assert me.screen == bottom
        await wheel(me, events.MouseScrollUp)
        assert me.screen != bottom
        for _ in range(3):
            await wheel(me)
        assert me.screen == bottom
        await me.press("tab", "home", "end", "down", "pagedown", "escape")
        await me.until(lambda: me.screen == bottom)
        await me.press("home")
        assert transcript.scroll_y == 0

        await me.enter("FORK rubric none")
        await me.until(lambda: me.session.parent and not me.session.work)
        await me.sees("Verdict")
        pages = [me.screen]
        for _ in range(12):
            await me.press("pagedown")
            pages.append(me.screen)
        assert "Side by side" not in pages[0]
        assert any("Side by side" in page for page in pages)
        assert transcript.scroll_y == transcript.max_scroll_y


@pytest.mark.parametrize("on_a_page", [False, True])
async def test_paging_passes_every_line_of_blocks_whose_heights_were_guessed(console, on_a_page):
    replies = [
        numbered(name, count) for name, count in zip("abcde", (40, 1, 30, 2, 50), strict=True)
    ]
    lines = set("\n".join(replies).split())
    async with console() as me:
        if on_a_page:
            me.app.controller.page("Replies", replies)
        else:
            await me.press("end")
            for reply in replies:
                me.app.controller.show(reply)
        await me.sees("a0.")
        for key in ("pagedown", "pageup"):
            seen = set()
            for _ in range(10):
                seen |= set(re.findall(r"\b[a-e]\d+\.", me.screen))
                await me.press(key)
            assert seen == lines


async def test_the_reply_to_a_key_is_not_hidden_under_an_unread_one(console):
    async with console() as me:
        me.app.controller.show(numbered("a", 40))
        await me.sees("more: Page Down")
        await me.press("ctrl+o")
        await me.sees("There are no runs yet")
        assert "more: Page Down" not in me.screen


async def test_a_long_answer_to_a_question_opens_at_its_top_but_not_when_replayed(console, server):
    async with console(**QUICK) as me:
        await me.enter("RUN")
        await me.sees("Verdict")
        server.respond = lambda seen: dict.fromkeys(fields(seen), LONG)
        await me.enter("@maya Why?")
        await me.sees("Point 0 stands.", "more: Page Down")
        await me.until(lambda: not me.session.is_busy)
        assert "Point 0 stands." in me.screen
        await me.enter("OPEN last")
        await me.sees("Verdict", "Decision")
