"""Opens an Office file within limits, and finds its parts.

Names lose their namespaces. Strict files then read like the usual ones, and Word's paragraphs and
tables like PowerPoint's.
"""

import posixpath
from collections.abc import Iterator
from functools import cached_property, lru_cache
from io import BytesIO
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, parse
from zipfile import ZipFile, ZipInfo

from moollm_committee import limits
from moollm_committee.errors import InputError


class Package:
    """A small archive can fill the memory, so it is measured before any of it is parsed."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.archive = ZipFile(BytesIO(data))
        members = self.archive.infolist()
        _check_size(sum(member.file_size for member in members), 0)
        self._members = {member.filename.lower(): member for member in members}
        self._elements: dict[ZipInfo, int] = dict.fromkeys(members, 0)
        self._bytes_read = self._elements_read = total = 0
        for member in members:
            with self.archive.open(member) as part:
                while chunk := part.read(1 << 20):
                    count = chunk.count(b"<") - chunk.count(b"</")
                    self._elements[member] += count
                    _check_size(0, total := total + count)

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._members

    def main_part(self) -> "PackagePart":
        return next(PackagePart(self, "").related("officeDocument"))

    def count_reading(self, path: str) -> None:
        """One part can be referred to many times, and each time counts against the limits."""
        member = self._members[path.lower()]
        self._bytes_read += member.file_size
        self._elements_read += self._elements[member]
        _check_size(self._bytes_read, self._elements_read)

    def parse(self, path: str) -> Element:
        self.count_reading(path)
        with self.archive.open(self._members[path.lower()]) as source:
            return parse(source, XMLParser(target=_LocalNames())).getroot()


class _Relationship(NamedTuple):
    kind: str
    path: str


class PackagePart:
    def __init__(self, package: Package, path: str) -> None:
        self.package = package
        self.path = path

    @cached_property
    def root(self) -> Element:
        return self.package.parse(self.path)

    def linked(self, key: str) -> "PackagePart | None":
        """The part that an attribute such as `r:id` names, unless it lies outside the file."""
        link = self._relationships.get(key)
        return PackagePart(self.package, link.path) if link else None

    def related(self, kind: str) -> Iterator["PackagePart"]:
        paths = (link.path for link in self._relationships.values() if link.kind == kind)
        return (PackagePart(self.package, path) for path in paths)

    def elements_in(self, kind: str, tag: str) -> Iterator[Element]:
        return (element for part in self.related(kind) for element in part.root.iter(tag))

    @cached_property
    def _relationships(self) -> dict[str, _Relationship]:
        folder, name = posixpath.split(self.path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        found = {}
        for link in self.package.parse(listing) if listing in self.package else ():
            target = posixpath.join(folder, unquote(link.get("Target", "")))
            if (path := posixpath.normpath(target).lstrip("/")) in self.package:
                kind = posixpath.basename(link.get("Type", ""))
                found[link.get("Id", "")] = _Relationship(kind, path)
        return found


def setting(parent: Element, path: str, default: str = "", attribute: str = "val") -> str:
    element = parent.find(path)
    return default if element is None else element.get(attribute, default)


def switch(parent: Element, path: str) -> bool | None:
    """An element that is on unless it says otherwise, or None where it is absent."""
    element = parent.find(path)
    return None if element is None else is_on(element.get("val", "1"))


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


class _LocalNames(TreeBuilder):
    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        return super().start(_local(tag), {_local(key): value for key, value in attrs.items()})

    def end(self, tag: str, /) -> Element:
        return super().end(_local(tag))

    def doctype(self, *_: object) -> None:
        raise ValueError("Office writes no DOCTYPE, and its entities could expand without limit.")


@lru_cache(maxsize=4096)
def _local(name: str) -> str:
    """`r:id` keeps its prefix, since an element can have an `id` as well."""
    namespace, _, local = name.rpartition("}")
    is_link = "/officeDocument/" in namespace and namespace.endswith("/relationships")
    return f"r:{local}" if is_link else local


def _check_size(size: int, elements: int) -> None:
    if size > limits.EXPANDED_BYTES:
        cause = f"expands to over the limit of {limits.EXPANDED_BYTES >> 20} MB."
        raise InputError(cause, "Split it.")
    if elements > limits.ELEMENTS:
        cause = f"is over the limit of {limits.ELEMENTS:,} XML elements."
        raise InputError(cause, "Split it, or delete its empty paragraphs, rows and cells.")
