"""The colour that each seat keeps in every view of a run."""

from collections.abc import Collection, Mapping

from moollm_committee.journal.state import RunState
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.plan import Seat

# Each reads on both a light and a dark background.
PALETTE = (
    "#d9534f",
    "#c98a00",
    "#3d8fd1",
    "#2e9e6b",
    "#a66bd4",
    "#d2649a",
    "#1f9fa8",
    "#8f9a1e",
    "#c4703a",
)
NEUTRAL = "#8a8f98"
STATUS_STYLES = {"accepted": "green", "decided": "green", "failed": "red", "invalid": "red"}


def colours(state: RunState) -> dict[str, str]:
    cast = {seat.id for seats in state.cast.values() for seat in seats}
    return seat_colours(state.seats, cast)


def seat_colours(seats: Mapping[str, Seat], cast: Collection[str] = ()) -> dict[str, str]:
    """Members and cast seats in roster order. Clerks and other neutral seats are grey."""
    voices = [id for id, seat in seats.items() if seat.member or id in cast]
    own = {id: PALETTE[n % len(PALETTE)] for n, id in enumerate(voices)}
    return dict.fromkeys([HUMAN, *seats], NEUTRAL) | own
