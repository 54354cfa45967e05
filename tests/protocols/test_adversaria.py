import pytest

from tests.support.command import SMALL_MOCK, fields, speaker, write


def contest(attacks=1, counters=1, relation="undermines"):
    """The adversary attacks the thesis and then each counter, and the advocate counters in turn."""
    left = {"links": attacks, "conceded": counters}

    def respond(seen):
        move = next((field for field in left if field in fields(seen)), None)
        if move is None or "nodes" not in fields(seen):
            return None
        left[move] -= 1
        targets = seen.schema["properties"]["nodes"]["items"]["properties"]["target"]["enum"]
        is_first = move == "links" and left[move] == attacks - 1
        node = {"target": targets[0 if is_first else -1], "relation": relation}
        return {"nodes": [node] if left[move] >= 0 else [], "links": []}

    return respond


@pytest.fixture
def argue(committee):
    def run(*inputs):
        given = [f"--set={value}" for value in ("topic=Cloud", *inputs)]
        return committee.ask("--protocol", "adversaria", *given)

    return run


@pytest.mark.parametrize(
    ("moves", "ending", "standing"),
    [
        (contest(attacks=1, counters=0), "falls", "defeated"),
        (contest(attacks=1, counters=1), "survives", "attacked and held"),
        (contest(attacks=2, counters=2), "untested", "attacked and held"),
        (contest(attacks=1, counters=0, relation="contradicts"), "undecided", "undecided"),
    ],
)
def test_code_decides_the_verdict_from_the_graph(argue, server, moves, ending, standing):
    server.respond = moves
    result = argue().json["result"]
    assert (result["outcome"], result["graph"]["standings"]["n1"]) == (ending, standing)
    assert (result["opposite_case"]["label"], result["opposite_case"]["standing"]) == (
        "IN",
        "never attacked",
    )
    assert all(node["by"] and node["seq"] for node in result["graph"]["nodes"])


def test_the_phases_run_alone_on_the_stored_graph(argue, server, committee):
    server.respond = contest()
    steps = [
        ("steelman", "steelmanned", "Advocate"),
        ("crucible", "tested", "Adversary"),
        ("verdict", "untested", "Judge"),
    ]
    for phase, ending, seat in steps:
        server.requests.clear()
        assert argue(f"phase={phase}").json["result"]["outcome"] == ending
        assert {speaker(seen) for seen in server.requests} - {"evaluator"} == {seat}
    assert "n1 [OUT, defeated, untested]" in committee("graph", "show").out


def test_an_appeal_goes_to_another_panel_and_the_labels_are_computed_again(argue, server):
    server.respond = contest(attacks=1, counters=0)
    attack = argue().json["result"]["graph"]["nodes"][-1]["id"]
    rest = contest(attacks=0, counters=0)
    counter = {"nodes": [{"target": attack, "type": "counter"}]}
    server.respond = lambda seen: counter if "statement" in fields(seen) else rest(seen)
    server.requests.clear()
    assert argue("phase=appeal", "grounds=GROUNDS").json["result"]["outcome"] == "survives"
    assert "GROUNDS" in server.requests[0].prompt
    seats = set(map(speaker, server.requests))
    assert {"First reviewer", "Second reviewer"} <= seats and "Judge" not in seats


@pytest.mark.parametrize(
    ("phase", "remedy"), [("verdict", "phase=steelman"), ("crucible", "topic=NAME")]
)
def test_a_phase_with_no_graph_is_refused_before_any_call(argue, server, phase, remedy):
    result = argue(f"phase={phase}")
    assert (result.code, server.requests) == (2, [])
    assert remedy in result.json["error"]["remedy"]


def test_an_agents_accepted_lesson_reaches_that_agent_alone(argue, server, committee):
    moves = contest()
    server.respond = lambda seen: (moves(seen) or {}) | {"lesson": f"NOTE-{speaker(seen)}"}
    argue()
    [own] = [it for it in committee("lessons", "--json").json if it["for"] == "adversary"]
    committee("lessons", "accept", own["id"])
    server.respond = contest()
    server.requests.clear()
    argue("topic=Other")
    assert {speaker(seen) for seen in server.requests if "NOTE-" in seen.prompt} == {"Adversary"}


def test_seats_draw_on_ten_traditions_by_name(argue, server):
    server.respond = contest()
    graph = argue().json["result"]["graph"]
    offered = server.requests[1].schema["properties"]["nodes"]["items"]["properties"]["tradition"][
        "enum"
    ]
    assert len(offered) == 10
    assert graph["nodes"][-1]["tradition"] in offered


@pytest.mark.parametrize(("config", "most"), [(SMALL_MOCK, 1), ("{}", 6)])
def test_a_small_model_adds_one_link_at_a_time(argue, server, home, config, most):
    write(home / "config.yml", config)
    argue()
    attack = next(seen for seen in server.requests if "links" in fields(seen))
    assert attack.schema["properties"]["links"]["maxItems"] == most
