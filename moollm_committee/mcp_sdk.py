"""The MCP SDK is an extra, which both serving tools and using them need."""

from importlib import metadata

from moollm_committee.errors import InputError

LEAST_SDK = (2, 4)


def require_sdk() -> None:
    try:
        found = metadata.version("mcp")
    except metadata.PackageNotFoundError:
        found = ""
    if not found or tuple(map(int, found.split(".")[:2])) < LEAST_SDK:
        cause = f"{found} is too old" if found else "is not installed"
        raise InputError(
            f"The MCP SDK {cause}.", 'Install it with: pip install "moollm-committee[mcp]"'
        )
