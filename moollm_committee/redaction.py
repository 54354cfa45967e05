"""Takes keys and passwords out of text before it is sent, stored or shown."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache

from moollm_committee.text import well_formed

MASK = "[secret]"

Span = tuple[int, int]

_SECRET_WORDS = ("KEY", "TOKEN", "SECRET", "PASSWORD")
_SECRET_VARIABLE = re.compile("|".join(_SECRET_WORDS))
_KEY_IN_A_MESSAGE = re.compile(
    r"\b(sk-|gsk_|xai-|AIza)[\w*.-]{16,}|(?<=[?&]key=)[\w-]+|(?<=Bearer )\S{8,}"
)
# The scanner has no pattern for the keys that this program's users are surest to have.
_UNSCANNED = re.compile(
    r"\b(?:sk-|gsk_|xai-|pplx-|AIza|hf_|glpat-|github_pat_|hv[sb]\.|pypi-)(?=[\w-]*[A-Z\d])[\w-]{20,}"
    r"|\bBearer ((?=[\w.+/-]*\d)[\w.+/-]{20,})"
)
# The header alone is not enough, since code and documentation mention it.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----.{0,200}?[\w+/]{40}"
    r"|PuTTY-User-Key-File-\d:.{1,40}Encryption:",
    re.DOTALL,
)
_LINE = re.compile(r".{1,2000}\S{0,500}")  # Some patterns are quadratic in the length of a line.
_WORTH_SCANNING = re.compile(r"[\w+/-]{20}|://|eyJ")
_MAY_ASSIGN = re.compile(r"^[^\n:=>]*+[:=>][^\n\d]*+\d.*", re.MULTILINE)  # A sign, then a digit.
_REST_OF_TOKEN = re.compile(r"[\w+/=-]*", re.ASCII)
_NAME_IN_CODE = re.compile(
    r"[A-Za-z]*+\d{0,3}(?:[._/-]++[A-Za-z]*+\d{0,3})+"  # self.utf8.value
    r"|[A-Za-z]{1,6}\d{1,3}(?<!\w{8})"  # uint64
    r"|[$%]?[{(].*[)}]"  # ${word2}
)


def without_keys(message: str, *keys: str | None) -> str:
    """A provider's or a program's message, fit to journal. They often repeat the key."""
    given = (key.strip() for key in keys if key)
    for secret in sorted({*given, *_variables().values()}, key=len, reverse=True):
        if len(secret) >= 8:  # Anything shorter is a setting, such as "true".
            message = message.replace(secret, "[key]")
    return well_formed(_KEY_IN_A_MESSAGE.sub("[key]", message))


def keys_among(settings: Mapping[str, object], are_headers: bool = False) -> Iterator[str]:
    """The values that may be keys, by their names or because they are headers."""
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from keys_among(value, name.endswith("headers"))
        elif are_headers or _SECRET_VARIABLE.search(name.upper()):
            yield str(value)


def holds_private_key(text: str) -> bool:
    return _PRIVATE_KEY.search(text) is not None


def without_secrets(text: str) -> str:
    """A document with each secret masked, and its lines where they were."""
    for value in known_secrets():
        text = text.replace(value, MASK + "\n" * value.count("\n"))
    return _scanned(text)


def known_secrets() -> list[str]:
    """Those of the environment, which are masked whatever they look like."""
    variables = _variables().items()
    return [value for name, value in variables if len(value) >= 16 and name.endswith(_SECRET_WORDS)]


def replaced(text: str, spans: Iterable[Span], mask: str) -> str:
    """`text` with one `mask` for each group of spans that overlap."""
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], mask]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _variables() -> dict[str, str]:
    return {k: value.strip() for k, value in os.environ.items() if _SECRET_VARIABLE.search(k)}


@lru_cache(maxsize=64)  # A batch reads its members' files again for each row.
def _scanned(text: str) -> str:
    return replaced(text, [*_tokens(text), *_assignments(text)], MASK)


def _tokens(text: str) -> Iterator[Span]:
    for line in _LINE.finditer(text):
        for pattern in _patterns() if _WORTH_SCANNING.search(line[0]) else ():
            for match in pattern.finditer(line[0]):
                # A group is the secret within its context, unless it is only a prefix.
                group = match.lastindex if match.start(match.lastindex or 0) > match.start() else 0
                start, end = (line.start() + at for at in match.span(group or 0))
                rest = _REST_OF_TOKEN.match(text, end, end + 500)
                yield start, rest.end() if rest else end


def _assignments(text: str) -> Iterator[Span]:
    """Such as `password: x7Kq...`, where the value is not a word, a number or a name in code."""
    for line in _MAY_ASSIGN.finditer(text):
        for match in _assignment().finditer(text, *line.span()):
            value = match[group := match.lastgroup or 0]
            is_mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
            if is_mixed and not _NAME_IN_CODE.fullmatch(value):
                yield match.span(group)


@cache
def _patterns() -> list[re.Pattern[str]]:
    """Only the scanner's patterns are used. Its own scan would try keys out on their services."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    plugins: dict[str, object] = dict(get_mapping_from_secret_type_to_class())
    del plugins["Private Key"]  # A file that holds one is left out whole.
    return [_UNSCANNED, *(it for one in plugins.values() for it in getattr(one, "denylist", ()))]


@cache
def _assignment() -> re.Pattern[str]:
    from detect_secrets.plugins.keyword import DENYLIST

    words = "|".join(["api key", *(word for word in DENYLIST if ".*" not in word)])
    name = rf"(?:(?:{words})(?:_?key)?|(?-i:_KEY))[\"'`*]{{0,2}}"
    sign = (
        r"(?:: ?[A-Za-z]{1,20} )?[ \t]{0,40}(?:=>|:=|[:=])|>"  # After any type, or as an XML tag.
    )
    quoted = r"[\"'`](?P<quoted>[^\s\"'`]{6,500}+)[\"'`]"
    bare = r"[\"'`]?(?P<bare>\w[\w+/=.!?@#$%^&*~-]{5,500}+)(?![(\[])"
    return re.compile(rf"{name}(?:{sign})[ \t*]{{0,40}}(?:{quoted}|{bare})", re.IGNORECASE)
