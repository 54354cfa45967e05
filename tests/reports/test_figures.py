from moollm_committee import deliberate
from moollm_committee.reports.arguments import arrange
from moollm_committee.reports.blocks import Code
from moollm_committee.reports.writers.markdown import _block
from moollm_committee.rules.graph import extend
from tests.support.command import speaker
from tests.support.debates import QUESTION, on

GUESSES = """\
protocol: guesses
roles: {members: 5}
steps:
  - id: rounds
    repeat: 4
    steps: [{id: guess, ask: members, sees: [question], prompt: Guess., returns: {cost: number}}]
  - stop: guessed
"""


def attack(graph, by, *targets):
    nodes = [{"type": "counter", "target": id, "text": f"{by} doubts {id}"} for id in targets]
    return extend(graph, {"by": by, "nodes": nodes})


def thesis():
    return extend(None, {"by": "ann", "nodes": [{"type": "claim", "text": "It works."}]})


def test_a_node_sits_above_the_middle_of_its_replies():
    graph = attack(attack(attack(thesis(), "bob", "n1"), "cy", "n1"), "ann", "n2")

    drawn = arrange(graph, {"bob": "Bob"})

    assert [point.id for point in drawn.points] == ["n1", "n2", "n4", "n3"]
    root, left, reply, right = drawn.points
    assert left.x == reply.x < root.x == (left.x + right.x) / 2
    assert root.y < left.y == right.y < reply.y < drawn.height
    assert (left.about, left.standing) == ("counter by Bob, undermines n1", "defeated")
    assert [arrow.attacks for arrow in drawn.arrows] == [True] * 3


def test_a_diff_cannot_close_its_own_fence():
    assert _block(Code("+```\n+# out", is_diff=True)) == "````diff\n+```\n+# out\n````"


def test_estimates_move_as_votes_do(project, server):
    (project / "guesses.yml").write_text(GUESSES)
    guesses = iter([1200, 1200, 1200, 950.5])
    server.respond = lambda seen: {"cost": next(guesses) if speaker(seen) == "Maya" else 7}

    record = deliberate(QUESTION, **on(server, protocol="guesses.yml", rubric="none")).render()

    assert "| Member | Guess 1 | Guess 2 | Guess 3 | Guess 4 |" in record
    assert "| Maya | 1,200 | 1,200 | 1,200 | **950.5** |" in record
