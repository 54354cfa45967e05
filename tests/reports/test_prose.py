"""A model's Markdown is rendered in every format, and can do nothing else there."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console

from moollm_committee import deliberate
from moollm_committee.cli.progress import Latest
from moollm_committee.reports import prose
from moollm_committee.reports.arguments import Arguments, Point
from moollm_committee.reports.blocks import (
    Cell,
    Contribution,
    Fields,
    Items,
    Prose,
    Quote,
    Round,
    Table,
)
from moollm_committee.reports.writers import html, markdown, terminal
from moollm_committee.text import printable
from tests.support.command import speaker
from tests.support.debates import QUESTION, on, saying
from tests.support.replies import FORMATTED, record, unruly

ROOT = Path(__file__).parents[2]
# As a code host reads it, with raw HTML let through.
HOST = MarkdownIt("gfm-like", {"maxNesting": 100})
HOST.validateLink = lambda url: True
HOST.linkify.set({"fuzzy_link": False})  # Or it would take lease.md for a site in Moldova.


def as_markdown(report):
    return BeautifulSoup(HOST.render(markdown.write(report)), "lxml")


def as_html(report):
    return BeautifulSoup(html.contents(report)[1], "lxml")


def on_screen(block, width=80):
    console = Console(width=width, force_terminal=True)
    return console.render_lines(terminal.draw(block), pad=False)


def screen_text(block, width=80):
    return ["".join(it.text for it in line).rstrip() for line in on_screen(block, width)]


def texts(page, selector):
    return [it.get_text().strip() for it in page.select(selector)]


def links(page):
    return [(it["href"], it.get_text()) for it in page.select("a:not([href^='#'])")]


pages = pytest.mark.parametrize("read", [as_markdown, as_html])


@pages
def test_a_page_keeps_tables_lists_and_code(read):
    page = read(record(Prose(FORMATTED)))

    assert texts(page, "td")[:3] == ["Renew", "$48,000", "$0"]
    assert texts(page, "ol ul li")[0] == "Month 18 at the latest"
    assert page.select("ol[start='3'], ol > li[value='3']")
    assert "\n    if lease.ends < today():\n        return" in page.pre.get_text()
    assert texts(page, "strong")[-3:] == ["Renew for three years", "What it costs", "Renew"]
    assert texts(page, "s") == ["six"]
    assert "What it costs" not in texts(page, "h1, h2, h3") and not page.hr
    assert "Signed off in __init__.py.\nSecond line." in page.get_text()


def test_a_terminal_keeps_them_too():
    assert "\n".join(screen_text(Prose(FORMATTED), 64)) == """\
  Renew for three years, but only with a break clause. The gap
  is $48,000 … $52,000 a year.

  What it costs

  Option  Rent a year  Fit-out   Notice   Main risk
  ──────  ───────────  ───────  ────────  ──────────────────────
  Renew       $48,000       $0  6 months  The landlord may sell,
                                          and a buyer can refuse
                                          clause 14

  Move        $52,000  $31,500  3 months  Two of nine staff
                                          would leave

  3. Ask for the break clause in writing, before the survey
     comes back and weakens our hand.
     • Month 18 at the latest
     • No penalty beyond ~~six~~ three months' rent
  4. Check it against the guidance
     (https://example.com/leases/break_clauses).

    def exposure(lease):
        if lease.ends < today():
            return sum(month.rent * (1 + lease.uplift) **
            ↪ month.year for month in lease.months_left)

  │ A lease is only as good as its exit.

  · · ·

  Signed off in __init__.py.
  Second line."""  # fmt: skip


def test_a_table_too_wide_for_its_words_is_given_row_by_row():
    lines = screen_text(Prose(FORMATTED), 40)

    at = lines.index("  Option: Move")
    assert lines[at + 1 : at + 3] == ["  Rent a year: $52,000", "  Fit-out: $31,500"]


@pytest.mark.parametrize("width", [45, 80])
def test_every_stage_of_a_streaming_reply_fits_and_shows_its_last_word(width):
    for word in re.finditer(r"\b[a-z]{3,}\b(?<!python)", FORMATTED):
        shown = terminal.draw(Prose(FORMATTED[: word.end()]))
        console = Console(width=width, color_system=None)
        with console.capture() as captured:
            console.print(shown, crop=False)
        assert max(map(cell_len, captured.get().splitlines())) <= width
        assert word[0] in re.sub(r"\s+↪ ", "", captured.get())[-width * 6 :]


@pytest.mark.parametrize(
    "text",
    [
        "From $48,000 to $52,000, or ~5% to ~9%",
        "snake_case_name and __init__ and _private",
        "2 * 3 * 4 and 2*3*4 and x**2 + y**2",
        "src/*.py, tests/*.py and **/*.md",
        r"C:\Users\_me\.config\*.log on \\server\share, matching \d+\.\d+",
        "<details><b>x</b> <!-- &amp; &#27;[2J &#x202e;",
        "[a](javascript:alert(1)) [b](file:///etc/passwd) [c](data:text/html,x) [d](../e) [f](//g)",
        "[bank](https://bank.example@thief.example) <mailto:a> www.a.example ftp://a.example",
        "[apple](https://аpple.example) https://xn--pple-43d.example",
        "[private]: https and a footnote[^1]",
    ],
)
def test_what_only_looks_like_markup_is_shown_as_written(text):
    assert screen_text(Prose(text), 200) == [f"  {text}"]
    for read in (as_markdown, as_html):
        page = read(record(Prose(text)))
        assert text in page.get_text().replace("\u2060", "") and not links(page)


def test_an_indent_is_kept_without_a_fence():
    text = Prose("for rent in rents:\n    total += rent")

    assert screen_text(text) == ["  for rent in rents:", "      total += rent"]
    assert text in as_html(record(text)).get_text()
    assert text in as_markdown(record(text)).get_text().replace("\xa0", " ")


@pytest.mark.parametrize(
    ("written", "numbers"), [("1. a\n1. b", ["1.", "2."]), ("3. a\n7. b", ["3.", "7."])]
)
def test_items_keep_their_numbers(written, numbers):
    assert [line.split()[0] for line in screen_text(Prose(written))] == numbers


@pytest.mark.parametrize(
    ("text", "shown", "address"),
    [
        (
            "[https://bank.example](http://x.example)",
            "https://bank.example (%s)",
            "http://x.example",
        ),
        ("[http://x.example](http://x.example)", "%s", "http://x.example"),
        ("(See https://x.example/_a_/b_(c).)", "(See %s.)", "https://x.example/_a_/b_(c)"),
        (
            "![A chart](http://y.example/p) <http://x.example>",
            "[image: A chart http://y.example/p] %s",
            "http://x.example",
        ),
    ],
)
def test_only_an_address_is_live_and_it_leads_where_it_says(text, shown, address):
    live = [(it.style.link, it.text) for it in on_screen(Prose(text))[0] if it.style]

    assert [it for it in live if it[0]] == [(address, address)]
    assert screen_text(Prose(text)) == [f"  {shown % address}"]
    for read in (as_markdown, as_html):
        page = read(record(Prose(text)))
        assert links(page) == [(address, address)] and shown % address in page.get_text()


def test_github_is_given_no_mention_alert_or_diagram():
    written = markdown.write(record(Prose("> [!NOTE]\n> @maya, a@b.example\n\n```mermaid\nx\n```")))

    assert not re.search(r"@\w|\[!|mermaid", written)


def test_one_line_follows_its_label_and_more_go_under_it():
    block = Fields([("Why", Prose("It is **cheap**.")), ("How", Prose("- Ask\n- Sign"))])

    assert screen_text(block) == ["Why: It is cheap.", "How:", "  • Ask", "  • Sign"]
    assert "**Why:** It is **cheap**.\n\n**How:**\n\n> + Ask\n" in markdown.write(record(block))
    assert texts(as_html(record(block)), ".fact strong, .field li") == ["cheap", "Ask", "Sign"]


def test_a_reply_cannot_pass_for_a_verdict_or_a_citation():
    verdict, cited = Prose("**No** (4 of 5 votes)"), Prose("> Rent falls\n>\n> — lease.md:3")
    real = Quote("Rent *falls*", "lease.md:3")
    report = record(Fields([("", cited), ("", real)]), recommendation=verdict)

    assert "\n> **No** (4 of 5 votes)\n" in markdown.write(report)
    assert texts(as_markdown(report), "sub") == ["— lease.md:3"]
    assert texts(as_html(report), ".recommendation .prose") == ["No (4 of 5 votes)"]
    assert texts(as_html(report), "blockquote") == ["Rent *falls*\nlease.md:3"]
    assert screen_text(Prose("Decision: no")) == ["  Decision: no"]
    assert [it.text for it in on_screen(real)[0] if it.style.dim] == ["(lease.md:3)"]


def everywhere(reply):
    """A record with `reply` in each place that one can be, and words of its own after each."""
    own = Quote("Ours", "lease.md")
    turn = Contribution(speaker="Maya", colour="red", body=reply, number=1)
    blocks = [
        Fields([("Label", reply), ("", reply), ("", Items(["Ours"]))]),
        Items([reply, "Ours"]),
        Quote(reply, "Maya"),
        Table("options", ["A", "B"], [[Cell(reply, strong=True), Cell(reply)]]),
        Table("scores", ["A", "B"], [[Cell("Cost", reply), Cell("Ours")]]),
        Arguments([Point("n1", reply, "Thesis", "claim", "held", False, 0, 1)], [], [], 1, 1, ""),
    ]
    return record(
        "",
        recommendation=reply,
        sections={f"Part {n}": Fields([("", it), ("", own)]) for n, it in enumerate(blocks)},
        rounds=[Round(1, "Round", [("", [turn, replace(turn, body="Ours")])], [], "")],
    )


def outline(page):
    """The record's own parts, each with all that it stands within."""
    own = page.select("h1, h2, h3, h4, h5, h6, hr, details, summary, sub, cite, section, article")
    own += page.find_all(string="Ours")
    # One item of several paragraphs puts every item of its list in a <p>.
    return [[it.name, *(up.name for up in it.parents if up.name != "p")] for it in own]


@pages
def test_no_reply_changes_the_record_or_adds_a_tag_an_image_or_a_link_off_the_web(read):
    innocent = read(everywhere(Prose("Yes.")))
    tags = {it.name for it in innocent.find_all()}
    tags |= {"a", "br", "code", "div", "em", "li", "ol", "pre", "s", "span", "strong", "ul"}

    for reply in unruly(60):
        page = read(everywhere(Prose(reply)))
        assert outline(page) == outline(innocent), reply
        assert {it.name for it in page.find_all()} <= tags, reply
        assert all(re.match("https?://", to) and to == words for to, words in links(page)), reply
        assert printable(str(page)) == str(page), reply


def test_the_markdown_record_says_what_the_page_says():
    def letters(page):
        return re.sub(r"[\W_]", "", page.get_text()).partition("Part")[2].partition("About")[0]

    for reply in map(Prose, unruly(200)):
        assert letters(as_markdown(record(reply))) == letters(as_html(record(reply))), reply


def test_no_reply_reaches_a_terminal_s_margin_or_controls_it():
    for reply in unruly(300):
        for line in screen_text(Prose(reply), 45):
            assert line[:2] in ("", "  ") and printable(line) == line, reply


@pytest.mark.parametrize(
    "text",
    [
        "> " * 500 + "kept",
        "".join(f"{'  ' * n}- item\n" for n in range(40)) + "  " * 40 + "- kept",
        "*" * 2000 + "kept" + "*" * 2000,
        "[" * 500 + "kept" + "](" * 500,
        "| a |\n|---|\n| b | kept |",
        "|a" * 300 + "\n" + "|-" * 300 + "\n" + "kept\n" * 50,
        "```python kept\ncode\n```",
    ],
    ids=["quotes", "lists", "emphasis", "brackets", "surplus cell", "columns", "info string"],
)
def test_what_the_parser_would_drop_or_choke_on_is_still_shown(text):
    assert "kept" in re.sub(r"\s|↪", "", "".join(screen_text(Prose(text), 45)))
    for write in (markdown.write, html.write):
        written = write(record(Prose(text)))
        assert "kept" in written and len(written) < 100_000


def test_plain_replies_load_no_parser_and_code_loads_no_highlighter():
    script = """\
import sys
from moollm_committee.reports.writers.terminal import Prose, write
write([Prose("Yes, at $48,000.\\n\\nSign it.")])
print("markdown_it" in sys.modules)
write([Prose("```python\\npass\\n```")])
print("markdown_it" in sys.modules, "pygments" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT)

    assert printed.split() == ["False", "True", "False"]


def test_a_failed_fact_is_quoted_without_its_marks(server):
    said = saying("Rent is **$48,000** a year.")
    server.respond = lambda seen: None if speaker(seen) == "evaluator" else said(seen)
    text = deliberate(QUESTION, **on(server)).render("text")

    assert 'gives $48,000, in "Rent is $48,000 a year."' in text.partition("Conditions")[0]


def test_a_long_draft_leaves_room_for_the_others_and_shows_its_latest_words():
    draft = Contribution(speaker="Maya", colour="red", body=Prose(FORMATTED))
    lines = Console(width=80).render_lines(Latest(terminal.draw(draft), 4))

    shown = ["".join(it.text for it in line).strip() for line in lines]
    assert shown == ["Maya", "…", "Signed off in __init__.py.", "Second line."]


def test_a_heading_loses_its_marks():
    assert prose.plain("`total()` is **wrong**:\n- twice") == "total() is wrong: • twice"


@pytest.mark.parametrize(
    "said", ["The **founder** is `leav`ing\n- in *May*", "The f&#111;under is le&#97;ving in May"]
)
def test_rendering_does_not_put_private_words_back_together(project, server, said):
    card = "{card: maya, knows: [The founder is leaving in May]}"
    (project / "pair.yml").write_text(f"committee: {{name: Pair, members: [{card}, joe]}}")
    server.respond = saying(said)
    result = deliberate(QUESTION, **on(server, protocol="quick", committee="pair.yml"))

    written = [HOST.render(result.render()), result.render("html")]
    for text in (result.render("text"), *(BeautifulSoup(it, "lxml").get_text() for it in written)):
        assert ("[private]" in text) == ("**" in said)
        assert "founder" not in text and "leaving" not in text
