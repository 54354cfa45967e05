"""How many tokens a reply may take, with the thinking and the look-ups that go before it."""

from moollm_committee.messages import ModelSettings, Profile

SMALL_ROOM = 1024
CAPABLE_ROOM = 8192
THINKING_ROOM = 25_000
_DEEPER_THINKING = {"high": 32_000, "xhigh": 48_000, "max": 64_000}

LOOKUP_TOKENS = 2_500  # The output of one tool, at its usual longest.
LOOKUP_ROOM = 17_000  # All that one request holds.
_SMALL_LOOKUP = 500
_TASK_AND_REPLY = 2_000


def reply_limit(
    typical: int, profile: Profile, chosen: ModelSettings, prompt: int, cut_offs: int = 0
) -> int:
    """The user's own limit or, failing that, one that doubles with each cut-off."""
    if chosen.max_tokens:
        return chosen.max_tokens
    limit = (room_for(typical, profile) + _thinking_room(profile, chosen)) << min(cut_offs, 4)
    if profile.window and not profile.small:
        # Many servers refuse a limit that does not fit beside the prompt, whose size is a guess.
        return min(limit, max(least_limit(typical, chosen), profile.window - prompt * 5 // 4))
    return limit


def room_for(typical: int, profile: Profile) -> int:
    """For the reply alone."""
    return max(SMALL_ROOM if profile.small else CAPABLE_ROOM, 3 * typical)


def least_limit(typical: int, chosen: ModelSettings) -> int:
    """With less than this, a call is not worth making."""
    thinking = _thinking_room(Profile(), chosen) // 5  # Only if an effort was asked for.
    return chosen.max_tokens or max(SMALL_ROOM, 2 * typical) + thinking


def likely_thinking(profile: Profile, chosen: ModelSettings) -> int:
    """An allowance for estimates. Few calls come near their room."""
    return _thinking_room(profile, chosen) // 25


def lookup_room(profile: Profile, material: int) -> int:
    """The most that a request may hold of look-ups, and still take one more."""
    spare = profile.window - material * 5 // 4 - _TASK_AND_REPLY if profile.window else LOOKUP_ROOM
    return min(LOOKUP_ROOM, spare) - (_SMALL_LOOKUP if profile.small else LOOKUP_TOKENS)


def recall_room(room: int) -> int:
    """The part of the room for look-ups that those of a seat's earlier turns may take."""
    return room // 3


def _thinking_room(profile: Profile, chosen: ModelSettings) -> int:
    thinks = profile.reasons or chosen.effort not in (None, "none")
    return _DEEPER_THINKING.get(chosen.effort or "", THINKING_ROOM) if thinks else 0
