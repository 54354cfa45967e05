"""The decision record as one HTML file, which needs no network and runs no script."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from moollm_committee.reports import prose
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


def page(title: str, body: str) -> str:
    return _templates().get_template("page.html").render(title=title, body=Markup(body))


def _basic(block: Block) -> Block:
    """The page has no form of its own for any compound block."""
    return _basic(block.parts()) if isinstance(block, Compound) else block


def _as_text(value: object) -> object:
    """Prose that a template does not draw loses its marks, so it is safe in an attribute too."""
    if isinstance(value, Prose):
        return prose.plain(value)
    return printable(value) if type(value) is str else value


def environment(package: str, folder: str) -> Environment:
    """For pages in which any text stays text."""
    return Environment(
        loader=PackageLoader(package, folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_as_text,
    )


@cache
def _templates() -> Environment:
    pages = environment(__package__, "templates")
    pages.filters.update(slug=slug, kind=lambda block: type(block).__name__, basic=_basic)
    pages.filters.update(parse=prose.parse, flattened=prose.flattened)
    pages.tests.update(prose=lambda text: isinstance(text, Prose), formatted=prose.is_formatted)
    pages.globals.update(RADIUS=RADIUS, needs_frame=prose.needs_frame)
    return pages
