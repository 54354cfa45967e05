"""The editor pane, and files that change under the console."""

import pytest

from moollm_committee.errors import InputError
from moollm_committee.specs.library import SHIPPED, Library
from moollm_committee.tui.commands.drafts import FileDraft, editable, find_file
from moollm_committee.tui.screens import editor
from tests.support.command import write


@pytest.fixture
def card(project):
    (project / "personas").mkdir()
    return project / "personas/maya.yml"


async def test_faults_show_on_their_lines_and_a_shipped_card_is_saved_as_a_copy(console, card):
    shipped = (SHIPPED / "personas/maya.yml").read_text()
    async with console() as me:
        await me.enter("EDIT maya")
        await me.sees("Saving makes your own copy", "valid")
        await me.press("down", "x")
        await me.sees("1 problem", 'Did you mean "role"?')
        assert any(" 2  xrole" in line and "◀" in line for line in me.screen.splitlines())
        await me.press("backspace", "up", "end", "n", "ctrl+s")
        await me.sees("valid")
        await me.press("escape")
        await me.sees("Roster", "Mayan")
    assert card.read_text() == shipped.replace("name: Maya", "name: Mayan")
    assert (SHIPPED / "personas/maya.yml").read_text() == shipped


async def test_outside_changes_are_reloaded_and_neither_side_is_lost_unasked(console, card):
    card.write_text("name: One\n")
    async with console() as me:
        await me.press("f3")
        await me.sees("Files")
        await me.enter("personas/maya")
        await me.sees("name: One")
        card.write_text("name: \x1b[2J\n" + "# Enough text that it is not taken for binary.\n" * 3)
        await me.sees("name: \ufffd[2J")
        card.write_text("name: Two\n")
        await me.sees("name: Two")
        await me.press("end", "s")
        card.write_text("name: Three\n")
        await me.press("ctrl+q")
        await me.sees("Not saved")
        await me.press("ctrl+s")
        await me.sees("changed outside")
        assert card.read_text() == "name: Three\n"
        await me.press("ctrl+s")
        await me.sees("Saved.")
        assert card.read_text() == "name: Twos\n"


async def test_a_faulty_save_asks_first_even_before_the_check(console, card, monkeypatch):
    monkeypatch.setattr(editor, "PAUSE", 600)
    card.write_text("name: Maya\nrisk_tolerance: low\n")
    async with console() as me:
        await me.enter("EDIT maya")
        await me.sees("risk_tolerance")
        await me.press("down", "end", "x")
        for refusal in ("n", "enter", "escape"):
            await me.press("ctrl+s")
            await me.sees("Save it anyway?", "Line 2:")
            await me.press(refusal)
            await me.sees("Not saved.", "1 problem")
            assert "lowx" not in card.read_text()
        await me.press("ctrl+s")
        await me.sees("Save it anyway?")
        await me.press("y")
        await me.sees("will fail until it is mended")
        assert card.read_text() == "name: Maya\nrisk_tolerance: lowx\n"
        await me.press("end", "backspace", "ctrl+s")
        await me.sees("Saved. The next run", "valid")
        assert "lowx" not in card.read_text()


async def test_a_card_that_is_valid_alone_and_breaks_its_committee_asks_too(console, card):
    card.write_text("name: Maya\n")
    async with console(mode="speed-of-light") as me:
        await me.enter("EDIT maya")
        await me.sees("name: Maya")
        await me.press("down")
        await me.paste("knows: [They pay late.]")
        await me.press("ctrl+s")
        await me.sees("Save it anyway?", "The committee in hand could not run")
    assert card.read_text() == "name: Maya\n"


POLL = (
    "roles: {members: %s}\nsteps: [{id: votes, ask: members, returns: {vote: position}}, stop: ok]"
)
USERS = {
    "committees/pair.yml": "members: [ann, joe]\nprotocol: poll\nrubric: none",
    "personas/ann.yml": "name: Ann",
    "protocols/poll.yml": POLL % "2..9",
    "protocols/greeting.yml": "roles: {members: 2..9}\nsteps: [use: greet, stop: ok]",
    "fragments/greet.yml": "steps: [{id: hello, ask: members, returns: {word: text}}]",
}


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("personas/ann.yml", "name: [", "personas/ann.yml:"),
        ("personas/ann.yml", "members: [maya, joe]", '"members"'),
        ("personas/ann.yml", "role: evaluator", 'committee "pair" could not run'),
        ("personas/ann.yml", "model: local", None),
        ("personas/zed.yml", "knows: [{file: absent.md}]", "absent.md"),
        ("personas/zed.yml", "name: Zed", None),
        ("personas/joe.yml", "role: evaluator", "has 1 member"),
        ("committees/pair.yml", "members: [ann]\nprotocol: poll", "has 1 member"),
        ("committees/new.yml", "members: [ann, joe]\ninputs: {colour: red}", '"colour"'),
        ("committees/new.yml", "members: [ann, joe]\nprotocol: review", None),
        ("protocols/poll.yml", POLL % "3..9", 'committee "pair" could not run'),
        ("protocols/poll.yml", POLL % "2..8", None),
        ("protocols/new.yml", POLL % "7..9", 'protocol "new" could not run'),
        ("fragments/greet.yml", "steps: [{id: hi, ask: jury, returns: {word: text}}]", "jury"),
        ("rubrics/decision-quality.yml", "criteria: {cost: {weight: lots}}", "weight"),
        ("config.yml", "max_calls: many", "max_calls"),
        ("config.yml", "max_calls: 40", None),
    ],
)
def test_a_save_is_checked_against_all_that_uses_the_file(project, file, text, said):
    for name, content in USERS.items():
        write(name, content)
    write("committees/broken.yml", "members: [ann, nobody]")  # No fault of the file in hand.
    problems = FileDraft(project, project / file).problems(text)
    assert said in str(problems[0]) if said else not problems


def test_a_shipped_file_can_be_saved_as_it_is(project):
    for name in (
        "personas/maya",
        "committees/reviewers",
        "protocols/review",
        "rubrics/technical-plan",
    ):
        draft = FileDraft(project, editable(Library(project))[name])
        assert not draft.problems(draft.saved)


async def test_bad_yaml_is_reported_and_the_console_recovers(console, card):
    card.write_text("name: [/b\n")
    async with console() as me:
        await me.sees("personas/maya.yml:2", "EDIT personas/maya.yml")
        await me.enter("RUN")
        card.write_text("name: Mended\n")
        await me.sees("Mended")


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("Maya", "personas/maya.yml"),
        ("maya.yml", "personas/maya.yml"),
        ("personas/maya.yml", "personas/maya.yml"),
        ("committee default", "committees/default.yml"),
        (str(SHIPPED / "protocols/quick.yml"), "protocols/quick.yml"),
        ("persona zed", "personas/zed.yml"),
        ("drafts/new.yaml", "drafts/new.yaml"),
    ],
)
def test_every_way_to_name_a_file_saves_into_the_project(project, written, found):
    assert FileDraft(project, find_file(Library(project), written)).target == project / found


def test_the_package_is_not_written_even_when_it_is_the_working_folder():
    draft = FileDraft(SHIPPED, SHIPPED / "personas/maya.yml")
    with pytest.raises(InputError, match="never change"):
        draft.save(draft.saved)
