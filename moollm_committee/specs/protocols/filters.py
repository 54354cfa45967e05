"""The filters and tests of the expression language. None can loop or outgrow the limit."""

import re
from collections.abc import Callable, Mapping
from functools import wraps
from itertools import chain, zip_longest
from typing import Any

from jinja2 import pass_context

from moollm_committee.plain_text import outline, type_of, unmarked
from moollm_committee.rules.standings import crux
from moollm_committee.rules.votes import as_list, forms, gist
from moollm_committee.specs.protocols.sizes import bounded, gathered
from moollm_committee.text import fold, one_line, slug, title

QUOTED_WORDS = 8
SHORT_TEXT = 1_000  # Characters that a prompt can afford to say twice.
HEADLINE = 120  # Characters that leave room for the count and the dissent on a phone's screen.
# Keys of every scope, which no expression can spell.
NAMES, FILE_TEXTS, UNSHARED = "seat names", "file texts", "unshared material"

_PLACEHOLDER = re.compile(r"\{(\w+)\}")

Functions = dict[str, Any]


def filters(jinja: Mapping[str, Any]) -> Functions:
    lazy = ("map", "reject", "rejectattr", "select", "selectattr", "sort", "unique")
    return {
        **{name: _eager(jinja[name]) for name in lazy},
        **{name: jinja[name] for name in ("lower", "max", "min", "sum", "trim")},
        "adding": adding,
        "alternate": alternate,
        "by": lambda replies, seat: _latest(replies, "by", seat),
        "crux": crux,
        "first": lambda items: next(iter(as_list(items)), None),
        "flatten": lambda lists: [item for items in as_list(lists) for item in as_list(items)],
        "forms": forms,
        "gist": gist,
        "headline": headline,
        "if_short": lambda text: one_line(text) if len(text) <= SHORT_TEXT else "",
        "index": lambda items, key, field: {it[key]: it[field] for it in as_list(items)},
        "join": join,
        "keys": lambda table, *only: [k for k, v in (table or {}).items() if v in only or not only],
        "last": lambda items: next(reversed(as_list(items)), None),
        "length": lambda items: len(items or ()),
        "list": as_list,
        "name": pass_context(lambda scope, seat: scope[NAMES].get(seat) or title(seat or "")),
        "reshape": reshape,
        "slug": lambda text: slug(str(text)),
        "to": lambda replies, seat: _latest(replies, "to", seat),
        "unshared": pass_context(lambda scope, seats: scope[UNSHARED](as_list(seats))),
    }


def tests(jinja: Mapping[str, Any]) -> Functions:
    return {
        **{name: jinja[name] for name in ("eq", "ge", "gt", "in", "le", "lt", "ne", "none")},
        "mentioning": mentioning,
        "quoting": quoting,
        "within": lambda items, allowed: all(item in allowed for item in as_list(items)),
    }


def headline(text: Any, result: str = "") -> str:
    """`result: text`. A long text is left out whole, since half a sentence can mislead."""
    words = unmarked(outline(text))
    fits = len(words) <= HEADLINE and "\n" not in words
    return ": ".join(filter(None, [result, words if fits else ""]))


def alternate(first: Any, second: Any) -> list[Any]:
    """One from each list in turn, then the rest of the longer."""
    pairs = zip_longest(as_list(first), as_list(second))
    return gathered(item for item in chain.from_iterable(pairs) if item is not None)


def adding(value: Any, fields: dict[str, Any]) -> Any:
    """A reply, or each of a list of them, with more fields."""
    if isinstance(value, list):
        return gathered({**item, **fields} for item in value)
    return value and bounded({**value, **fields})


def reshape(items: Any, form: dict[str, Any]) -> list[dict[str, Any]]:
    """`form` once for each item, with `{field}` in its texts replaced by the item's field."""

    def filled(text: Any, item: Any) -> Any:
        if not isinstance(text, str):
            return text
        item = item if isinstance(item, dict) else {"item": item}
        parts = _PLACEHOLDER.split(text)
        parts[1::2] = (item.get(field, f"{{{field}}}") for field in parts[1::2])
        return join(parts, "")

    rows = (gathered(filled(text, item) for text in form.values()) for item in as_list(items))
    return gathered(dict(zip(form, row, strict=True)) for row in rows)


def mentioning(value: Any, phrases: Any) -> bool:
    said = _words(value)
    wanted = (_words(phrase) for phrase in as_list(phrases))
    return any(tuple(phrase) in _runs(said, len(phrase)) for phrase in wanted if phrase)


@pass_context
def quoting(scope: Any, value: Any, source: Any, unless: Any = None) -> bool:
    """Whether `value` shares a run of words with `source` that `unless` does not also have.

    Anyone may copy a file, so a run that reaches into a copied passage does not count.
    """
    runs = _runs(_words(value), QUOTED_WORDS)
    theirs, common = (set(_runs(_words(it), QUOTED_WORDS)) for it in (source, unless))
    if not (shared := [n for n, run in enumerate(runs) if run in theirs and run not in common]):
        return False
    in_files = set(_runs(_words(scope[FILE_TEXTS]), QUOTED_WORDS))
    copied = [n for n, run in enumerate(runs) if run in in_files]
    return any(all(abs(n - start) >= QUOTED_WORDS for start in copied) for n in shared)


def join(items: Any, separator: str = ", ") -> str:
    parts = gathered(map(outline, as_list(items)))
    gathered(part + separator for part in parts)
    return separator.join(parts)


def _words(value: Any) -> list[str]:
    """The words of every text in `value`, apart from citations, which are nobody's own."""
    if isinstance(value, dict):
        own = {} if type_of(value) == "citation" else value
        return _words([item for key, item in own.items() if key not in ("by", "to")])
    if isinstance(value, list | tuple):
        return [word for item in value for word in _words(item)]
    words = re.findall(r"\w+", value) if isinstance(value, str) else []
    return [fold(word) if len(word) > 1 else word for word in words]  # "Plan A" is not "plan a".


def _runs(words: list[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(words[n : n + length]) for n in range(len(words) - length + 1)]


def _latest(replies: Any, field: str, seat: str) -> Any:
    return next((r for r in reversed(as_list(replies)) if r.get(field) == seat), None)


def _eager(function: Callable[..., Any]) -> Callable[..., Any]:
    """Jinja's generators are true even when empty, which would pass any check."""

    @wraps(function)
    def eager(context: Any, items: Any, *args: Any, **kwargs: Any) -> list[Any]:
        if args and args[0] == "join":
            raise ValueError("join cannot be mapped over a list")
        return gathered(function(context, as_list(items), *args, **kwargs))

    return eager
