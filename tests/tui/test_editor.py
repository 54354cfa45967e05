"""The editor pane, and files that change under the console."""

import pytest

from moollm_committee.errors import InputError
from moollm_committee.specs.library import SHIPPED, Library
from moollm_committee.tui.commands.drafts import FileDraft, find_file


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
        assert card.read_text() == "name: Twos\n"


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
