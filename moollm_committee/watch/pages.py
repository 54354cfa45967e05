"""What the live page adds to a record: its status bar, its list of other runs and its notices."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from moollm_committee.journal.index import Listing
from moollm_committee.journal.outcome import FINISHED
from moollm_committee.reports.writers import html
from moollm_committee.text import one_line

MOST_LISTED = 50  # A batch can have hundreds of runs under way.


def live(title: str, body: str, bar: str, others: str) -> str:
    parts = {"body": Markup(body), "bar": Markup(bar), "others": Markup(others)}
    return _render("live.html", title=title, **parts)


def not_found() -> str:
    """Anyone can get this page, so it says nothing of any run."""
    title = "This address is incomplete or out of date"
    advice = (
        "Open the whole address that “committee watch” printed in its terminal. "
        "It prints a new one each time that it starts."
    )
    return html.page(title, notice(title, advice))


def notice(title: str, text: str) -> str:
    return _render("notice.html", title=title, text=text)


def bar(status: str, detail: str) -> str:
    return _render("bar.html", status=status, detail=detail, is_finished=status in FINISHED)


def others(running: Sequence[Listing], stopped: Sequence[Listing], is_chosen: bool) -> str:
    return _render(
        "others.html",
        running=len(running),
        listed=[*running[:MOST_LISTED], *stopped],
        unlisted=len(running[MOST_LISTED:]),
        is_chosen=is_chosen,
    )


def _in_words(status: str) -> str:
    """A bar that said "Accepted" beside a "No" would mislead."""
    return "Finished" if status in ("accepted", "decided") else status.capitalize()


def _render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values).strip()


@cache
def _templates() -> Environment:
    pages = html.environment(__package__, "templates")
    folders = (PackageLoader(package) for package in (__package__, html.__package__))
    pages.loader = ChoiceLoader(list(folders))
    pages.filters.update(in_words=_in_words, one_line=one_line)
    return pages
