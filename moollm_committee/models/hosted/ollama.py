"""Keeps Ollama from dropping what does not fit its small default window."""

from typing import Any

from moollm_committee.messages import Request, most_tokens


class OllamaWindow:
    """The size that the user chose, or else one that grows to hold each request."""

    def __init__(self, chosen: int | None) -> None:
        self._is_fixed = bool(chosen)
        self._size = chosen or 8192

    def fitted(self, arguments: dict[str, Any], request: Request) -> dict[str, Any]:
        needed = most_tokens(request.text()) + request.settings.max_tokens
        while self._size < needed and not self._is_fixed:
            self._size *= 2  # Each new size reloads the model, so there must be few.
        # Ollama caps the window at the model's own, so a prompt may still be too long. Given
        # directly, `truncate` would go among the model's options, where it is ignored.
        body = {"truncate": False} | arguments.get("extra_body", {})
        return arguments | {"num_ctx": self._size, "extra_body": body}
