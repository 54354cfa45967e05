"""What the engine asks of a model, what comes back, and what a model can do."""

from collections.abc import Iterator
from string import ascii_letters
from typing import Any, Literal

from msgspec import DecodeError, Struct, json

Schema = dict[str, Any]
"""A JSON Schema of closed objects, arrays, enums, strings, numbers and booleans.

Keys that start with `x-` are never sent or validated. `x-sentences` gives a string's length, and
the others are a small model's aids, which `engine/aids.py` describes.
"""

Marks = Literal["claude", "openai"]  # Whose way of marking the end of a prefix to cache.

WORTH_CACHING = 1024  # Tokens. No provider caches a prefix that is much shorter.
IMAGE_TOKENS = 6_000  # An allowance: providers scale a large picture down.


class _Part(Struct, frozen=True, omit_defaults=True, tag_field="part", tag=str.lower):
    pass


class Text(_Part, frozen=True):
    text: str
    shared: bool = False  # It is material, which other calls may begin with too.
    mark: bool = False  # A cached prefix ends with it.


class Image(_Part, frozen=True):
    media_type: str
    data: bytes


class ToolCall(_Part, frozen=True):
    id: str
    name: str
    arguments: str  # As the model wrote them, which may not be valid JSON.

    @property
    def values(self) -> dict[str, Any] | None:
        """None unless the arguments are a JSON object."""
        try:
            return json.decode(self.arguments.strip() or "{}", type=dict[str, Any])
        except (DecodeError, RecursionError):
            return None

    @property
    def text(self) -> str:
        return f"{self.name}({self.arguments})"


class ToolResult(_Part, frozen=True):
    call: str  # The id of the call that it answers.
    text: str
    mark: bool = False


class Thoughts(_Part, frozen=True):
    """The reasoning behind a tool call, which its provider wants back as it came."""

    fields: dict[str, Any]


Part = Text | Image | ToolCall | ToolResult | Thoughts


class Message(Struct, frozen=True):
    role: Literal["system", "user", "assistant"]
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        worded = (it for it in self.parts if isinstance(it, Text | ToolCall | ToolResult))
        return "\n\n".join(part.text for part in worded)


class Tool(Struct, frozen=True):
    name: str
    description: str
    parameters: Schema


class ModelSettings(Struct, frozen=True, omit_defaults=True):
    max_tokens: int = 0  # Thinking included. Where the user sets none, the engine does.
    temperature: float | None = None
    seed: int = 0
    effort: str | None = None
    params: dict[str, Any] = {}  # For the provider, as they are.
    least_tokens: int = 0  # If set, a tight cap or window may lower `max_tokens` as far as this.


class Request(Struct, frozen=True, omit_defaults=True):
    """All that a model is sent. A back end changes its form, and adds no word to it."""

    model: str
    messages: tuple[Message, ...]
    schema: Schema
    settings: ModelSettings
    tools: tuple[Tool, ...] = ()
    # Other calls are to share its prefix. Providers count a schema as a part of that, so the
    # reply's is then left to the prompt.
    cached: bool = False

    @property
    def parts(self) -> Iterator[Part]:
        return (part for message in self.messages for part in message.parts)

    @property
    def has_tool_calls(self) -> bool:
        return any(isinstance(part, ToolCall) for part in self.parts)

    def text(self, role: str | None = None) -> str:
        """The words of one role, or of all."""
        return "\n\n".join(it.text for it in self.messages if role in (None, it.role))


class Caching(Struct, frozen=True):
    """How a provider discounts a repeated prefix. The rates are multiples of the input price."""

    read: float
    write: float = 1.0
    marks: Marks | None = None  # With none, it finds prefixes by itself.
    least: int = WORTH_CACHING  # Tokens. It caches no shorter prefix.

    def change(self, read: int, written: int) -> float:
        """What reading and writing so many tokens adds to a bill, in tokens at the input price."""
        return read * (self.read - 1) + written * (self.write - 1)


class Profile(Struct, frozen=True, kw_only=True):
    """What a model can do, and what it needs."""

    small: bool = False  # It gets the aids.
    window: int | None = None
    reasons: bool = False  # Its thoughts count towards the limit on its reply.
    tools: bool = False
    images: bool = False
    # With `blanks`, code writes the reply's JSON and the model only fills it in.
    schemas: Literal["native", "blanks"] = "native"
    caching: Caching | None = None
    own_temperature: bool = False  # It does best at its default, which only the user may change.


class Usage(Struct, frozen=True):
    input_tokens: int = 0  # Includes the cached ones.
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = 0.0  # US dollars. None when the price is unknown.
    saved: float = 0.0  # What the cache took off that, less what it charged for writing.

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
            self.saved + other.saved,
        )


class Reply(Struct, frozen=True):
    text: str
    usage: Usage = Usage()
    cut_off: bool = False
    refusal: str = ""
    metered: bool = True  # False if the provider reported no usage, so that ours is an estimate.
    tool_calls: tuple[ToolCall, ...] = ()
    thoughts: Thoughts | None = None
    is_query: bool = False  # Its text says what to look up, since its model calls no tools.


def estimate_tokens(text: str) -> int:
    """A typical count for prose and code: four bytes a token."""
    return len(text.encode(errors="replace")) // 4 + 1


def tokens_in(part: Part) -> int:
    if isinstance(part, Image):
        return IMAGE_TOKENS
    return estimate_tokens(repr(part.fields) if isinstance(part, Thoughts) else part.text)


def most_tokens(text: str) -> int:
    """A count that real text stays under. A digit or a mark can be a token, and letters pair up."""
    data = text.encode(errors="replace")
    return (len(data) + len(data.translate(None, _PAIRING))) // 2 + 1


_PAIRING = f"{ascii_letters} ".encode() + bytes(range(128, 256))
