"""What a protocol with no `revise` steps does about a failed grade."""

from msgspec.structs import replace

from moollm_committee.record import Selector
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.protocols.expressions import uses
from moollm_committee.specs.protocols.types import CRITIQUE, Ask, Compute, Protocol, Step

_AGAIN = "\n\nAn evaluator sent your last version back. Write it again, and meet each point."


def authors(protocol: Protocol, deliverable: tuple[str, ...]) -> list[Ask]:
    """The steps in which a seat may have written a deliverable, in the order that it names them."""
    asks = [step for step in protocol.all_steps() if isinstance(step, Ask) and step.role != HUMAN]
    return [ask for name in deliverable for ask in asks if name in (ask.id, ask.name)]


def redraft(protocol: Protocol, author: Ask) -> list[Step]:
    """`author` again with the critique, and then whatever was computed from its reply."""
    again = replace(
        author,
        title=f"{author.title}, revised",
        stage="DEBATE",
        when=None,
        sees=(*author.sees, Selector(author.name, "own"), Selector(CRITIQUE)),
        prompt=author.prompt + _AGAIN,
        small=replace(author.small, prompt=author.small.prompt and author.small.prompt + _AGAIN),
    )
    every = list(protocol.all_steps())
    steps: list[Step] = [again]
    changed = {author.id, author.name}
    for step in every[every.index(author) :]:
        sources = step.arguments.values() if isinstance(step, Compute) else ()
        if any(uses(source).entries & changed for source in sources):
            steps.append(step)
            changed |= {step.id, step.name}
    return steps


def revisions(protocol: Protocol, deliverable: tuple[str, ...]) -> list[list[Step]]:
    """Each way in which a failed grade might be answered."""
    if protocol.revise:
        return [list(protocol.revise)]
    return [redraft(protocol, author) for author in authors(protocol, deliverable)]
