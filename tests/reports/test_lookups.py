"""Look-ups in the audit and in the record."""

import pytest

from tests.support.command import write
from tests.support.debates import HOSTILE
from tests.support.looking import READ, inquiry, looking, office
from tests.support.server import Use

USES = Use(*READ.calls, search={"query": "people"}, calculate={"code": "4000 * 12"})


@pytest.fixture
def shown(committee, server):
    def shown(use, format, *flags):
        server.respond = looking(use)
        committee.ask(*inquiry(), *office(), *flags)
        return committee("show", "last", "--format", format).out

    return shown


def test_the_audit_lists_what_each_seat_searched_read_and_computed(committee, shown):
    assert "▸ Looked up: 1 read, 1 search, 1 calculation" in shown(USES, "text")
    audit = " ".join(committee("audit", "last").out.split())
    for line in ("Maya looked up", "Read: terms/lease.md:1-4", "Found: staff.txt:1", "48000"):
        assert line in audit
    read, *_ = committee("audit", "last", "--json").json["lookups"]
    assert (read["seats"], read["arguments"]) == (["maya"], {"path": "terms/lease.md"})
    assert "The rent is 4,000" in committee("audit", "last", "--call", "debate/look/maya#1").out


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_the_record_has_them_folded(shown, format):
    _, fold = shown(USES, format).split("<summary>Looked up: 1 read, 1 search, 1 calculation")
    assert all(
        it in fold.partition("</details>")[0] for it in ("lease.md:1-4", "4000 * 12", "48000")
    )


def test_a_models_words_stay_text(shown):
    page = shown(Use((HOSTILE, {}), search={"query": HOSTILE}, calculate={"code": HOSTILE}), "html")
    assert "alert(1)" in page and "<script>alert" not in page and "<img" not in page


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_what_a_seat_did_with_private_knowledge_is_withheld(committee, shown, format):
    board = write("board.yml", "members: [{card: maya, knows: [The cap is 7M.]}, joe]")
    record = shown(Use(calculate={"code": "7_000_000 // 2"}), format, "--committee", board)
    assert "1 calculation" in record and "7_000" not in record and "3500000" not in record
    assert "3500000" in committee("show", "last", "--format", "html", "--private").out


def test_lookups_are_withheld_from_the_round_in_which_a_seat_hears_something_private(
    committee, server
):
    def respond(seen):
        figure = 731_000 if "Answer the review" in seen.prompt else 12_345
        is_first = seen.tools and not seen.results
        return Use(calculate={"code": str(figure)}) if is_first else {"same_finding": False}

    server.respond = respond
    committee.ask("--protocol", "adversarial-proposal")
    record = committee("show", "last", "--format", "markdown").out
    assert (
        "12345" in record and "731000" not in record and "731000" in committee("audit", "last").out
    )
