"""What a seat can cite: the files in its prompt, and the passages that it has looked up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from moollm_committee.journal.events import LookedUp
from moollm_committee.messages import Schema
from moollm_committee.plain_text import citations_in
from moollm_committee.record import Passage
from moollm_committee.rules.citations import file_meant, locate, locate_among
from moollm_committee.rules.listings import place_of, without_numbers
from moollm_committee.specs.attachment import Attachment
from moollm_committee.specs.plan import Plan


class Citable:
    """`lookups` gives the seat's so far, which grow while it investigates.

    It may also repeat any citation in `heard` that code has found.
    """

    def __init__(
        self,
        plan: Plan,
        lookups: Callable[[], Iterable[LookedUp]] = tuple,
        heard: Sequence[Any] = (),
    ) -> None:
        self._heard = heard
        self._shown = {file.name: file for file in plan.shown_files if not file.picture}
        self._plan = plan
        self._lookups = lookups

    def file_schema(self, small: bool) -> Schema | None:
        """None if there is nothing to cite. A small model chooses among the files in sight."""
        if not self._plan.has_more_to_find:
            return {"type": "string", "enum": list(self._shown)} if self._shown else None
        if small and (names := self._names(list(self._lookups())[-1:])):
            return {"type": "string", "enum": names}
        served = ", or the name of the server's tool that you quote" * bool(self._plan.servers)
        return {"type": "string", "description": f"a file that you have read{served}"}

    def check(self, file: str, quote: str) -> dict[str, Any]:
        lookups = list(self._lookups())
        root = self._plan.workspace_root
        found = (it for it in citations_in(self._heard) if "line" in it)
        repeated = [Passage(it["file"], it["line"], it["quote"]) for it in found]
        names = {*self._names(lookups), *(it.file for it in repeated)}
        name = file_meant(file, names, root.name if root else None)
        if shown := self._shown.get(name):
            place = locate(quote, shown.text, shown.pages)
            if shown.is_hearsay and place["found"]:
                place |= {"found": False, "said": True}
        else:
            place = locate_among(quote, [it for it in _passages(lookups) if it.file == name])
            others = (locate_among(quote, [it]) for it in repeated if it.file == name)
            places = (it for it in chain([place], others) if it["found"])
            place = next(places, place | {"unread": True})
        return {"_type": "citation", "file": name, "quote": quote, **place}

    def pinpoint(self, file: str, quote: str, line: int | None) -> dict[str, Any]:
        """As `check`, but in the whole of any attached file. A wrong line or file is corrected."""
        files = {it.name: it for it in self._plan.files if not (it.picture or it.is_hearsay)}
        root, bare = self._plan.workspace_root, without_numbers(quote)
        name = file_meant(file, files, root.name if root else None)
        named = {"file": name, **_place(files[name], quote, line)} if name in files else {}
        cited = self.check(file, bare) | named
        if not cited["found"]:
            places = ({"file": it.name, **_place(it, quote, line)} for it in files.values())
            elsewhere = [place for place in places if place["found"]]
            cited |= elsewhere[0] if len(elsewhere) == 1 else {}
        return cited

    def _names(self, lookups: Iterable[LookedUp]) -> list[str]:
        return list(dict.fromkeys([*self._shown, *(it.file for it in _passages(lookups))]))


def _place(file: Attachment, quote: str, line: int | None) -> dict[str, Any]:
    if file.pages and (place := locate(without_numbers(quote), file.text, file.pages))["found"]:
        return place
    return place_of(quote, file.text, file.listing.rows if file.listing else "", line)


def _passages(lookups: Iterable[LookedUp]) -> Iterator[Passage]:
    return (passage for lookup in lookups for passage in lookup.output.passages)
