"""What people call the seats of a run."""

from collections.abc import Collection, Mapping

HUMAN = "human"
SEAT_FIELDS = ("by", "to", "seat")  # Code fills these in, so they always hold a seat's id.


class Names(dict[str, str]):
    """By seat id. A reply's value may name a seat too, but never one that is on the ballot."""

    def __init__(self, seats: Mapping[str, str] | None = None, options: Collection[str] = ()):
        super().__init__(seats or {})
        self.options = options

    def label(self, word: str) -> str | None:
        """The name of the seat that a value or a field stands for, if it does."""
        return None if word == HUMAN or word in self.options else self.get(word)

    def of(self, word: str) -> str:
        return self.label(word) or word

    def including(self, more: Mapping[str, str]) -> "Names":
        return Names({**self, **more}, self.options)
