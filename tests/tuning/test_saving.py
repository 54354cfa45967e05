import pytest
from msgspec.structs import replace

from moollm_committee.errors import InputError
from moollm_committee.specs.library import SHIPPED, Library
from moollm_committee.tuning.saving import save_committee, save_dials

CARD = """\
# Our accountant.
name: Ann   # Not Anne.
risk_tolerance: low
Dials:
  # She has been burnt.
  Paranoia: 9  # Too high?
  thrift: {level: 8, high: You count pennies.}

# Kept last.
voice: "How much?"
"""


def test_a_card_keeps_its_comments_and_order(library, write):
    card = write("personas/ann.yml", CARD)
    write("committees/mine.yml", "members: [ann, maya]")
    dials = {"paranoia": 7, "thrift": 3, "rigour": 1}
    assert save_dials(library, "mine", {"Ann": dials}) == [card]
    expected = CARD.replace("Paranoia: 9", "Paranoia: 7").replace("level: 8", "level: 3")
    assert card.read_text() == expected.replace("pennies.}\n", "pennies.}\n  rigour: 1\n")


def test_new_dials_go_above_the_comment_of_the_next_member(library, write):
    text = "members:\n  - name: Ann  # Ours.\n\n  # The doubter.\n  - maya\n"
    path = write("committees/mine.yml", text)
    save_dials(library, "mine", {"ann": {"rigour": 1, "paranoia": 2}})
    added = "# Ours.\n    dials: {rigour: 1, paranoia: 2}\n"
    assert path.read_text() == text.replace("# Ours.\n", added)


def test_a_shipped_card_is_copied_into_the_project(library, project):
    shipped = (SHIPPED / "personas/maya.yml").read_text()
    copy = project / "personas/maya.yml"
    assert save_dials(library, "default", {"maya": {"paranoia": 7}}) == [copy]
    assert copy.read_text() == shipped.replace("paranoia: 9", "paranoia: 7")
    assert (SHIPPED / "personas/maya.yml").read_text() == shipped
    assert save_dials(library, "default", {"maya": {"paranoia": 7}}) == []


def test_a_shipped_committee_with_inline_members_is_copied(library, project):
    copy = project / "committees/tribunal.yml"
    assert save_dials(library, "tribunal", {"judge": {"rigour": 9}}) == [copy]
    assert library.committee("tribunal").members[2].dials["rigour"].level == 9


def test_the_package_is_not_a_project():
    with pytest.raises(InputError, match="shipped files"):
        save_dials(Library(SHIPPED), "default", {"maya": {"paranoia": 7}})


@pytest.mark.parametrize("dial", ["paranoia", "risk_tolerance"])
@pytest.mark.parametrize(
    "text",
    [
        "members: [joe, maya]",
        "members: maya",
        "members: {card: maya, dials: {paranoia: 1}}",
        "members: [joe, {card: maya, dials: {paranoia: 1}}]",
        "members: [joe, {card: maya, Risk Tolerance: high}]",
        "members: [{card: maya, id: twin}, maya]",
        "members: [{name: Maya}]",
        "members:\n  joe:\n  maya:\n",
        "members:\n  twin: maya\n  maya:\n",
        "Committee:\n  name: Ours\n  inputs: {}\n  joe: {voice: Hm}\n  Maya: {dials: }\n",
        "members:\n- {name: Joe, dials: &d {paranoia: 1}}\n- {name: Maya, dials: *d}",
        "members:\n- {name: Maya, dials: &d {paranoia: &p {level: 1}}}\n- {name: Joe, dials: *d}",
        "members:\n- &m {name: Maya, dials: {paranoia: 1}}\n- {<<: *m, name: Joe}",
        "members:\n- &j {name: Joe, dials: {paranoia: 1}}\n- {<<: *j, name: Maya}",
    ],
)
def test_the_level_takes_effect_and_nothing_else_changes(text, dial, library, write):
    write("committees/mine.yml", text)
    before = library.committee("mine").members
    save_dials(library, "mine", {"maya": {dial: 4}})
    expected = [it.with_dial(dial, 4) if it.id == "maya" else it for it in before]
    after = library.committee("mine").members
    unsaid = {"source": "", "overrides": None}  # Where a value is written, and not what it is.
    assert [replace(it, **unsaid) for it in after] == [replace(it, **unsaid) for it in expected]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"mya": {"rigour": 1}}, 'no member "mya"'),
        ({"joe": {"x": 1}}, 'no dial "x"'),
        ({"joe": {"rigour": 11}}, "cannot be set to 11"),
    ],
)
def test_one_bad_dial_writes_nothing(bad, cause, library, project):
    with pytest.raises(InputError, match=cause):
        save_dials(library, "default", {"maya": {"paranoia": 7}} | bad)
    assert not list(project.iterdir())


def test_a_saved_committee_loads_as_it_was(library, write):
    write("notes/a.txt", "A secret.")
    write(
        "committees/mine.yml",
        "protocol: quick\nrubric: client-evaluation-rubric\nmax_revisions: 0\nmembers:\n- joe\n"
        "- {card: maya, role: chair, challenges: [], dials: {rigour: 2}, knows: ['no', '{%']}\n"
        "- {name: 小明, risk_tolerance: low, dials: {risk_tolerance: 9}, knows: [{file: notes}]}\n",
    )
    original = library.committee("mine")
    path = save_committee(library, original, "copy")
    assert replace(library.committee("copy"), id="mine", source=original.source) == original
    assert "\n    - joe\n" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["mine", "Mine.yml", "../mine", "?"])
def test_saving_a_committee_never_overwrites(name, library, write, project):
    path = write("committees/Mine.yaml", "members: [joe]")
    with pytest.raises(InputError, match="cannot name" if name == "?" else "exists already"):
        save_committee(library, library.committee("default"), name)
    assert list(project.rglob("*.y*ml")) == [path]
    assert path.read_text() == "members: [joe]"
