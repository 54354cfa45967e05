"""What the engine asks of a model, and what comes back."""

from string import ascii_letters
from typing import Any

from msgspec import Struct

Schema = dict[str, Any]
"""A JSON Schema of closed objects, arrays, enums, strings, numbers and booleans.

Keys that start with `x-` guide a model that can be held to a grammar, and are never sent or
validated: `x-sentences` bounds a string, `x-lead` gives its first words, and `x-says` on an enum
maps each value to the words that replace `<choice>` in a later `x-lead` of the same object.
`x-alone` on a boolean says that its description is a question about the shared material, to be
answered without sight of the task or of any other answer. `x-quoted` on a string says that it is
copied from the file that the field before it names. That file's heading ends in ": " and its name.
"""


class Request(Struct, frozen=True):
    model: str
    system: str
    shared: tuple[str, ...]  # The material, in the order that lets calls share a prefix.
    task: str  # What is particular to this call.
    schema: Schema
    max_tokens: int
    temperature: float | None = None
    seed: int = 0

    @property
    def user(self) -> str:
        return "\n\n".join([*self.shared, self.task])


class Usage(Struct, frozen=True):
    input_tokens: int = 0  # Includes the cached ones.
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = 0.0  # US dollars. None when the price is unknown.

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


class Reply(Struct, frozen=True):
    text: str
    usage: Usage = Usage()
    cut_off: bool = False
    refusal: str = ""
    metered: bool = True  # False if the provider reported no usage, so that ours is an estimate.


def estimate_tokens(text: str) -> int:
    """A typical count for prose and code: four bytes a token."""
    return len(text.encode(errors="replace")) // 4 + 1


def most_tokens(text: str) -> int:
    """A count that real text stays under. A digit or a mark can be a token, and letters pair up."""
    data = text.encode(errors="replace")
    return (len(data) + len(data.translate(None, _PAIRING))) // 2 + 1


_PAIRING = f"{ascii_letters} ".encode() + bytes(range(128, 256))
