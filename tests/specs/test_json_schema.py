import json
import re

import pytest
from jsonschema import Draft7Validator

from moollm_committee.specs.json_schema import json_schema
from moollm_committee.specs.library import KINDS, SHIPPED
from moollm_committee.specs.yaml.documents import Document
from tests.support import samples
from tests.support.command import speaker

CARD = "name: Ann\ndials: {rigour: 7, thrift: {level: 2, low: Lavish}}\nknows: [A fact]\n"
RUBRIC = "criteria: {cost: {weight: 20%, checks: [Is it priced?]}}\nthresholds: {accept: 3}"
PROTOCOL = "roles: {members: 2..9}\nsteps: [{steps: [{id: a, ask: members}]}, {stop: done}]"


def is_valid(kind, text):
    return Draft7Validator(json_schema(kind)).is_valid(Document("", text).data)


@pytest.mark.parametrize("kind", KINDS)
def test_every_shipped_file_satisfies_its_schema(kind):
    Draft7Validator.check_schema(json_schema(kind))
    files = list((SHIPPED / f"{kind}s").glob("*.yml"))
    assert files
    assert [path.name for path in files if not is_valid(kind, path.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    ("kind", "text", "right", "wrong"),
    [
        ("committee", samples.ROSTER, "propensity", "propensty"),
        ("committee", samples.ROSTER, "  maya:", "  protcol: quick\n  maya:"),
        ("committee", samples.FORMATION, "members", "membrs"),
        ("committee", samples.FORMATION, "card: vic", "crad: vic"),
        ("committee", samples.FORMATION, "independent", "independant"),
        ("committee", samples.FORMATION, "  rubric:", "rubric:"),
        ("committee", "members:\n  maya:\n  joe: {role: x}", "role", "roll"),
        ("committee", "members: [maya]", "[maya]", "[]"),
        ("persona", CARD, "name", "modle"),
        ("persona", CARD, "7", "11"),
        ("persona", CARD, "level", "levle"),
        ("persona", CARD, "A fact", "{fiel: a.txt}"),
        ("rubric", RUBRIC, "checks", "cheks"),
        ("rubric", RUBRIC, "accept", "reject"),
        ("protocol", samples.DEBATE, "each_member", "each_membr"),
        ("protocol", samples.DEBATE, "vic_leads", "vic_lead"),
        ("protocol", samples.DEBATE, "rounds", "round"),
        ("protocol", PROTOCOL, "ask", "aks"),
        ("protocol", PROTOCOL, "id: a", "id: a, promt: x"),
    ],
    ids=lambda value: value[:12],
)
def test_a_sound_file_passes_and_a_typo_does_not(kind, text, right, wrong):
    assert is_valid(kind, text)
    assert not is_valid(kind, text.replace(right, wrong, 1))


def test_the_starter_project_validates_and_runs(committee, server, project, monkeypatch):
    assert committee("init", "my board").code == 0
    monkeypatch.chdir(folder := project / "my board")
    assert committee("validate", "--json").json["valid"]
    files = list(folder.glob("*/*.yml"))
    assert len(files) == len(KINDS) - 1  # It has no fragment.
    for path in files:
        schema = path.parent / re.search(r"\$schema=(.+)", path.read_text())[1]
        Draft7Validator(json.loads(schema.read_text())).validate(Document.read(path).data)
    settings = json.loads((folder / ".vscode/settings.json").read_text())
    assert [(folder / it).is_file() for it in settings["yaml.schemas"]] == [True] * len(KINDS)
    assert committee.ask("--committee", "starter").json["status"] == "accepted"
    knowing = {speaker(seen) for seen in server.requests if "largest customer" in seen.prompt}
    assert knowing == {"Robin"}


def test_init_never_overwrites(committee, write, project):
    mine = [write(name, "# Mine") for name in ("personas/Robin.yaml", ".vscode/settings.json")]
    assert committee("init", "--json").json["kept"] == [
        "personas/robin.yml",
        ".vscode/settings.json",
    ]
    assert [path.read_text() for path in mine] == ["# Mine"] * 2
    assert committee("init", "--json").json["written"] == []


def test_init_writes_nothing_where_a_file_is_in_the_way(committee, write, project):
    path = write("rubrics", "Mine")
    result = committee("init")
    assert (result.code, list(project.iterdir())) == (2, [path])
    assert "rubrics is not a folder" in result.err
