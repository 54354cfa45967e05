"""Some servers give a message's content as a list of parts, where litellm expects a string."""

import json
from types import SimpleNamespace
from typing import Any

from moollm_committee.models.hosted.litellm_facts import litellm


def join_parts(message: Any) -> bool:
    """Makes strings of the message's text and thoughts. False if it is not in parts."""
    if not isinstance(getattr(message, "content", None), list | dict):
        return False
    message.content, thought = _text_and_thought(message.content)
    if thought:
        message.reasoning_content = thought
    return True


async def whole_response(arguments: dict[str, Any]) -> Any:
    """litellm's `acompletion`. It rejects or misreads parts, so those come from the raw body."""
    bodies: list[Any] = []

    def keep_body(call: dict[str, Any]) -> None:
        bodies.append(call.get("original_response"))

    try:
        response = await litellm.acompletion(**arguments, logger_fn=keep_body)
    except Exception:
        if joined := _with_parts_joined(bodies):
            return joined
        raise
    return _with_parts_joined(bodies) or response


def _with_parts_joined(bodies: list[Any]) -> Any:
    """The response in whichever body is a chat completion with a list for content, if any."""
    for body in bodies:
        try:
            completion = json.loads(body)
            choice = completion["choices"][0]
            message = SimpleNamespace(**choice["message"])
            if join_parts(message):
                choice["message"] = vars(message)
                return litellm.ModelResponse(choices=[choice], usage=completion.get("usage"))
        except (ValueError, LookupError, TypeError):
            continue
    return None


def _text_and_thought(content: Any) -> tuple[str, str]:
    """From a string or a list of parts. A part of any other kind, such as a source, has neither."""
    match content:
        case str():
            return content, ""
        case list():
            parts = [*map(_text_and_thought, content)]
            return "".join(text for text, _ in parts), "".join(thought for _, thought in parts)
        case {"type": "thinking" | "reasoning"}:
            inner = content.get("thinking") or content.get("summary") or content.get("text")
            return "", "".join(_text_and_thought(inner))
        case {"text": str(text)}:
            return text, ""
    return "", ""
