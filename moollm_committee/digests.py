"""Short names for values. Stored names are made with these, so their results must not change."""

from hashlib import sha256

import msgspec


def digest(value: object) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return sha256(msgspec.json.encode(value, order="sorted")).hexdigest()


def text_digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
