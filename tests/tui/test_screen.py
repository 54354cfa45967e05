"""The console's window, by keyboard, at 80 by 24."""

import threading

from tests.support.command import speaker
from tests.support.looking import READ, inquiry, looking, office
from tests.support.server import Stall, Status
from tests.tui.conftest import QUICK, store_run

HOSTILE = "[/dim] [b + \x1b[2J"


async def test_a_newcomer_gets_to_a_verdict_with_enter_alone(console, server):
    server.respond = lambda seen: {"statement": HOSTILE, "recommendation": HOSTILE}
    async with console(protocol="quick", size=3) as me:
        await me.sees("Type it below", "Maya", "paranoia 9")
        await me.enter("Is [/b] this\nwise?")
        for hint in ("Enter puts", "Enter for DEBATE", "Enter for SYNTH", "Enter for EVALUATE"):
            await me.sees(hint)
            await me.press("enter")
        await me.sees("Decision: yes", r"[/dim] [b + \x1b[2J", "12 calls")
        await me.press("ctrl+b")
        await me.sees("▲▲ yes", "Total (≥")
        assert me.session.run.state.plan.question == "Is [/b] this\nwise?"

        await me.enter("FORK rubric none")
        await me.sees("0 calls", "Verdict", "more: Page Down")
        await me.press("end")
        await me.sees("Side by side", "Before (", "After (")


async def test_completion_history_palette_and_theme(console):
    async with console() as me:
        await me.press("c", "a")
        await me.sees("Turn a dial")
        await me.press("tab", "m", "tab", "p", "down", "enter", "3", "enter")
        await me.sees("paranoia 3")
        await me.press("ctrl+p")
        await me.paste("attach")
        await me.until(lambda: "Attach files" in me.screen and "Seat a" not in me.screen)
        await me.press("enter")
        await me.until(lambda: me.app.prompt.value == "ATTACH ")
        await me.press("ctrl+c", "f1")
        await me.sees("FORM-SMART")
        await me.press("escape", "ctrl+t", "ctrl+q")
    async with console() as me:
        await me.press("up")
        assert me.app.prompt.value == "CALIBRATE maya paranoia 3"
        assert not me.app.current_theme.dark


async def test_lines_typed_ahead_stay_apart_and_in_order(console):
    async with console() as me:
        me.type_ahead("mode x\x7fspeed-of-light\rrubric none\r")
        await me.sees("The mode is speed-of-light", "The rubric is none")


async def test_the_chair_speaks_in_mid_round_and_sees_what_a_speaker_saw(console, server):
    floor = threading.Event()
    server.respond = lambda seen: floor.wait() and None
    async with console(**QUICK) as me:
        try:
            await me.enter("DEBATE")
            await me.sees("Opening statements", "Ctrl+C stops")
            await me.enter("SAY @joe They paid a deposit.")
            await me.enter("CALIBRATE joe paranoia 10")
            await me.enter("RUN")
            await me.sees("is at work")
        finally:
            floor.set()
        await me.sees("Enter for SYNTHESIZE")
        await me.press("tab", "up", "enter")
        await me.sees("What Joe saw · Final positions")
        await me.press("end")
        await me.sees("The reply")
        shown = me.app.screen.text.blocks
        text = "\n".join(str(block.draw().renderables[0]) for block in shown)
    asked = [seen.prompt for seen in server.requests if speaker(seen) == "Joe"]
    assert all(line in text for line in asked[-1].splitlines())
    for change in ("They paid a deposit.", "reassurance makes you warier"):
        assert change in asked[1]
        assert change not in asked[0]


async def test_a_double_click_on_a_fused_turn_shows_the_one_call_behind_it(console):
    async with console(mode="speed-of-light", **QUICK) as me:
        await me.enter("DEBATE")
        await me.sees("Enter for SYNTHESIZE", "▎ Joe")
        row = next(n for n, line in enumerate(me.screen.splitlines()) if "▎ Joe" in line)
        await me.pilot.double_click(offset=(10, row))
        await me.sees("What Maya, Frankie, Joe saw")


async def test_a_provider_error_is_shown_and_the_run_goes_on(console, server):
    server.respond = lambda seen: Status(401, "[/red] no credit")
    async with console(**QUICK) as me:
        await me.enter("RUN")
        await me.sees("No quorum", "[/red]", "Enter for DEBATE")
        server.respond = lambda seen: None
        await me.enter("RUN")
        await me.sees("ACCEPTED")


async def test_stopping_and_quitting_in_mid_run_lose_nothing(console, server):
    def asked(name):
        return sum(speaker(seen) == name for seen in server.requests)

    server.respond = lambda seen: Stall() if speaker(seen) == "Clerk" else None
    async with console(**QUICK) as me:
        await me.enter("RUN")
        await me.until(lambda: asked("Clerk") == 1)
        await me.press("ctrl+c")
        await me.sees("Stopped", "Enter for SYNTHESIZE")
        await me.press("enter")
        await me.until(lambda: asked("Clerk") == 2)
        await me.press("ctrl+q")
    server.respond = lambda seen: None
    async with console() as me:
        await me.press("ctrl+o")
        await me.sees("interrupted", "Client X")
        await me.press("z", "z", "enter")
        assert "Client X" not in me.screen
        await me.press("ctrl+u", "enter")
        await me.sees("Result: yes")
        await me.enter("RUN")
        await me.sees("ACCEPTED")
    assert asked("Maya") == 3


async def test_an_approval_is_a_dialog_that_stray_keys_cannot_give(console, server):
    seats = {"challenger": "openai/other"}
    async with console(protocol="adversarial-planning", seats=seats, question="Add a cache") as me:
        await me.enter("RUN")
        await me.sees("Approval", "Start this run?")
        await me.press("y", "space", "enter", "escape")
        await me.sees("Enter for ANSWER")
        assert server.requests == []
        await me.press("enter")
        await me.sees("Approval")
        await me.press("tab", "enter")
        await me.sees("ACCEPTED")


async def test_a_checkpoint_is_a_form_that_checks_its_answer(console, project):
    (project / "gate.yml").write_text(
        "roles: {clerk: 1}\n"
        "steps:\n"
        "  - id: gate\n"
        "    ask: human\n"
        "    prompt: How many [/b]?\n"
        "    returns: {count: 1..5, colour: red | blue, notes: [text]}\n"
        "  - {stop: done, result: gate}\n"
    )
    async with console(protocol="gate.yml", rubric="none", question="Count?") as me:
        await me.enter("RUN")
        await me.sees("How many [/b]?")
        await me.press("tab", "x", "tab", "enter", "down", "down", "enter", "tab", *"a|b")
        await me.press("tab", "enter")
        await me.sees("does not fit")
        await me.press(*["shift+tab"] * 3, "3", *["tab"] * 3, "enter")
        await me.sees("DECIDED")
        [answer] = me.session.run.state.answers.values()
    assert answer == {"count": 3, "colour": "blue", "notes": ["a", "b"]}


async def test_graphs_and_marks_get_panels(console):
    async with console((120, 40), protocol="adversaria", question="Remote work is better") as me:
        await me.enter("RUN")
        await me.sees("Verdict", "ACCEPTED")
        await me.press("ctrl+b")
        await me.sees("─ Arguments ─")
        for line in ("PROTOCOL conjecture-criticism", "SET tier=moderate", "PRESENT", "RUN"):
            await me.enter(line)
        panels = me.app.sidebar.panels  # A deadlock's dialog may cover them.
        await me.until(lambda: panels["Marks"].display)
        assert not panels["Arguments"].display


async def test_a_long_record_lays_out_only_what_is_in_sight(console):
    await store_run(f"Turn {n}. " + "word " * (n % 30) for n in range(2000))
    async with console() as me:
        await me.enter("OPEN last")
        await me.sees("Turn 1999.")
        await me.press("tab", *["up"] * 8)
        await me.sees("█   Turn 1991.")
        await me.press("home")
        await me.sees("Turn 0.")
        await me.press("end")
        await me.pilot.resize_terminal(120, 30)
        await me.sees("Turn 1999.")
        assert sum(bool(block.lines) for block in me.app.transcript.blocks) < 60


async def test_lookups_are_folded_under_a_turn_and_open_with_enter(console, server):
    server.respond = looking(READ)
    office()
    async with console((100, 99), protocol=inquiry()[1], size=2, question="Is it?") as me:
        await me.enter("SET workspace=office")
        await me.enter("DEBATE")
        await me.sees("▸ Looked up: 1 read", "Result: done")
        assert "The rent" not in me.screen
        await me.press("tab", *["up"] * 4, "enter")
        await me.sees("What Maya saw")
        await me.press("end")
        await me.sees("3| The rent is 4,000")
