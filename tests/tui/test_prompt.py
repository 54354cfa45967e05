"""The prompt, by keyboard: several lines, pastes, the history and completions."""

from moollm_committee.tui.commands.completion import complete

LINES = [f"Fact number {n}." for n in range(1, 31)]


async def test_it_wraps_and_grows_to_a_cap_with_the_cursor_in_sight(console):
    async with console() as me:
        prompt = me.app.prompt
        assert prompt.outer_size.height == 3
        await me.paste("word " * 20 + "last")
        await me.sees("last")
        assert prompt.outer_size.height == 4
        await me.paste("\n" + "\n".join(LINES))
        await me.press("ctrl+j", "!")
        await me.sees("Fact number 26.", "│ !")
        assert prompt.outer_size.height == 8
        await me.press("ctrl+c")
        await me.until(lambda: prompt.outer_size.height == 3)


async def test_line_breaks_are_typed_and_pasted_and_reach_the_question(console):
    async with console() as me:
        await me.paste("PRESENT a\r\nb\rc\n\td\u2028\x1b[2J")
        await me.press("ctrl+j", "e", "shift+enter", "f", "alt+enter", "g", "enter")
        await me.sees("Up to")
        assert me.session.question == "a\nb\nc\n\td\n\\x1b[2J\ne\nf\ng"


async def test_arrows_cross_the_text_before_the_history_which_keeps_its_lines(console):
    async with console() as me:
        await me.enter("one\ntwo")
        await me.enter("three four")
    async with console() as me:
        prompt = me.app.prompt
        await me.paste("1\n2")
        await me.press("up")
        assert (prompt.value, prompt.cursor_location) == ("1\n2", (0, 1))
        await me.press("up", "up", "up")
        assert (prompt.value, prompt.cursor_location[0]) == ("one\ntwo", 0)
        await me.press("down", "down", "down")
        assert prompt.value == "1\n2"


async def test_a_huge_paste_is_folded_and_is_sent_or_deleted_whole(console):
    huge = "\n".join(f"Line {n} of the lease." for n in range(5000))
    async with console() as me:
        prompt = me.app.prompt
        await me.paste(huge)
        await me.sees("more characters]")
        assert len(prompt.text) < 200
        await me.press("left", "left", "!")
        assert prompt.value == f"{huge}!"
        await me.press("enter")
        await me.sees("Put that as the question?", "Line 0 of")
        assert me.session.offer == f"{huge}!"
        await me.press("up")
        assert prompt.value == f"{huge}!"
        await me.press("backspace")
        assert prompt.value == huge[:120]
        await me.press("ctrl+z")
        assert huge in prompt.value


async def test_keys_typed_ahead_of_the_screen_keep_their_order(console):
    async with console() as me:
        me.type_ahead("rubric\nnone\rSAY @m\thi")
        await me.sees("The rubric is none", "SAY @maya hi")


async def test_the_apps_keys_work_from_the_prompt_and_a_hint_is_no_markup(console):
    async with console() as me:
        me.app.prompt.placeholder = "Try [/b] or [bold]this"
        await me.sees("Try [/b] or [bold]this")
        await me.paste("1\n2")
        for key, shown in [("f1", "FORM-SMART"), ("f2", "Where things"), ("f3", "Files")]:
            await me.press(key)
            await me.until(lambda: len(me.app.screen_stack) == 2)
            await me.sees(shown)
            await me.press("escape")
        await me.press("ctrl+b", "tab")
        assert me.app.transcript.has_focus
        assert not me.app.sidebar.display
        await me.press("escape", "3")
        assert me.app.prompt.value == "1\n23"


async def test_a_member_and_a_path_are_completed_where_the_cursor_is(console, project):
    (project / "board papers").mkdir()
    (project / "board papers" / "lease 2024.md").write_text("The rent is 4,000.")
    async with console() as me:
        prompt = me.app.prompt
        await me.paste("First this.\nIs  right?")
        await me.press(*["left"] * 7, "@", "m")
        await me.sees("@maya")
        await me.press("tab", *"so ")
        assert prompt.value == "First this.\nIs @maya so right?"
        await me.press("@", "left")
        await me.until(lambda: not prompt.menu.display)
        await me.press("ctrl+c", *"attach boa", "tab", "l", "tab", "enter")
        await me.sees("- board papers/lease 2024.md, 18")


# A bar is the cursor.
COMPLETIONS = {
    "att|": ["ATTACH |"],
    "@m|": ["@maya |"],
    "@MA| Why?": ["@maya |Why?"],
    "ASK @m|": ["ASK @maya |"],
    "FOLLOW-UP Was @fr|": ["FOLLOW-UP Was @frankie |"],
    "say @v|": ["say @vic |"],
    "FORK fact @j|": ["FORK fact @joe |"],
    "Ask (@t|": ["Ask (@tammy |"],
    "Write to joe@m|": [],
    "@ev|": [],
    "SAY @m|aya": [],
    "ATTACH n|": ["ATTACH notes/|"],
    "ATTACH plan.md notes/|": ["ATTACH plan.md notes/a.md |", "ATTACH plan.md notes/mine.yml |"],
    "ATTACH notes/.|": ["ATTACH notes/.hidden |"],
    "ATTACH my|": ['ATTACH "my files/|"'],
    "ATTACH plan.md my f|": ['ATTACH plan.md "my files/|"'],
    'ATTACH "my files/|"': ['ATTACH "my files/b c.md" |'],
    "ATTACH 'my files/b |": ["ATTACH 'my files/b c.md' |"],
    "ATTACH ~|": ["ATTACH ~/|"],
    "ATTACH ~/d|": ["ATTACH ~/desk/|"],
    "ATTACH ~nobody-here/|": [],
    "ATTACH plan.md/\0|": [],
    "EXPORT html n|": ["EXPORT html notes/|"],
    "EXPORT notes/|": [],
    "EXPORT m|": ["EXPORT markdown |", 'EXPORT "my files/|"'],
    "EDIT notes/|": ["EDIT notes/mine.yml |"],
    "EDIT may|": ["EDIT personas/maya |"],
    "CONVENE notes/m|": ["CONVENE notes/mine.yml |"],
    "SET works|": ["SET workspace=|"],
    "SET workspace=my f|": ["SET workspace=my files/|"],
    "SET workspace=pl|": [],
    "SET plan=@pl|": ["SET plan=@plan.md |"],
    "SET plan=@my files/|": ["SET plan=@my files/b c.md |"],
    "SET plan=pl|": [],
}


async def test_what_each_half_typed_line_could_become(console, project, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    (tmp_path / "user" / "desk").mkdir(parents=True)
    for name in ("plan.md", "notes/a.md", "notes/mine.yml", "notes/.hidden", "my files/b c.md"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).touch()
    async with console() as me:
        found = {
            line: [f"{it.before}|{it.after}" for it in complete(me.session, *line.split("|"))]
            for line in COMPLETIONS
        }
    assert found == COMPLETIONS


async def test_a_key_is_painted_at_once_and_with_whatever_else_has_changed(console, monkeypatch):
    async with console() as me:
        await me.pilot.pause()
        screen, painted = me.app.screen, []

        def display(screen, update):
            painted.append(update.render_segments(me.app.console) if update else "")

        monkeypatch.setattr(me.app, "_display", display)
        monkeypatch.setattr(screen._update_timer, "resume", lambda: None)  # No frame comes.
        me.app.masthead.update("Changed", layout=False)
        await me.until(lambda: me.app.masthead in screen._dirty_widgets)
        me.type_ahead("租")
        await me.until(lambda: "租" in "".join(painted))
        assert "Changed" in "".join(painted)
