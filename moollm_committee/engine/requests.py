"""Builds the whole request for a call, to suit the profile of its model."""

from msgspec.structs import replace

from moollm_committee.engine import aids, prompts
from moollm_committee.engine.host import Call
from moollm_committee.engine.schemas import describe, typical_tokens
from moollm_committee.messages import Message, ModelSettings, Profile, Request, Text

# Output tokens.
LEAST_ROOM = 1024
THINKING_ROOM = 4096
_DEEPER_THINKING = {"high": 8192, "xhigh": 16_384, "max": 32_768}

_PREAMBLE = Message("system", (Text(prompts.PREAMBLE),))


def build_request(
    call: Call, profile: Profile, chosen: ModelSettings, seed: int, correction: str, cut_off: bool
) -> Request:
    """`chosen` is what the user set. `correction` and `cut_off` tell of the last try, if any."""
    schema = aids.suited(call.schema, profile)
    if profile.schemas == "blanks":
        form = aids.form_for_blanks(call.schema)
    else:
        form = call.form or f"Reply in JSON with:\n{describe(schema)}"
    material = (Text(text, shared=True) for text in call.material)
    task = Text(prompts.sections(call.task, correction, form))
    limit = reply_limit(typical_tokens(call.schema), profile, chosen, cut_off)
    temperature = call.temperature if chosen.temperature is None else chosen.temperature
    settings = replace(chosen, max_tokens=limit, temperature=temperature, seed=seed)
    return Request(call.model, (_PREAMBLE, Message("user", (*material, task))), schema, settings)


def reply_limit(
    typical: int, profile: Profile, chosen: ModelSettings, cut_off: bool = False
) -> int:
    """The user's own limit or, failing that, one that doubles after a reply that was cut off."""
    thinks = profile.reasons or chosen.effort not in (None, "none")
    thinking = _DEEPER_THINKING.get(chosen.effort or "", THINKING_ROOM) if thinks else 0
    return chosen.max_tokens or room_for(typical) * (1 + cut_off) + thinking


def room_for(typical: int) -> int:
    return max(LEAST_ROOM, 3 * typical)
