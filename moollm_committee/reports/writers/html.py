"""The decision record as one HTML file, which needs no network and runs no script."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from moollm_committee.reports.arguments import RADIUS
from moollm_committee.reports.blocks import Block, Compound, Prose, Report
from moollm_committee.text import printable, slug


def write(document: Report) -> str:
    return page(*contents(document))


def contents(document: Report) -> tuple[str, str]:
    """A page's title and its body, in which each top-level element has an id."""
    return document.title, _templates().get_template("record.html").render(it=document)


def waiting() -> tuple[str, str]:
    """What a live page shows until there is a run."""
    title = "Waiting for a run"
    return title, _templates().get_template("waiting.html").render(title=title)


def page(title: str, body: str, script: str = "") -> str:
    """A `script` is the address of one on the page's own server."""
    template = _templates().get_template("page.html")
    return template.render(title=title, body=Markup(body), script=script)


def _basic(block: Block) -> Block:
    """The page has no form of its own for any compound block."""
    return _basic(block.parts()) if isinstance(block, Compound) else block


def environment(package: str, folder: str) -> Environment:
    """For pages in which any text stays text."""
    return Environment(
        loader=PackageLoader(package, folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: printable(value) if type(value) in (str, Prose) else value,
    )


@cache
def _templates() -> Environment:
    pages = environment(__package__, "templates")
    pages.filters.update(slug=slug, kind=lambda block: type(block).__name__, basic=_basic)
    pages.globals["RADIUS"] = RADIUS
    return pages
