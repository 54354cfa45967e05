"""Files as people write and save them: the clean file's result, or a fault with its line."""

import json
import os
import subprocess
import sys

import pytest
from msgspec.structs import replace

from moollm_committee.errors import FileError
from moollm_committee.rules.scoring import weighted_total
from moollm_committee.specs.config_file import load_config
from tests.support.command import speaker

CLEAN = """\
committee:
  name: Café board
  mode: speed-of-light
  max_revisions: 1
  members:
    - card: maya
      risk_tolerance: high
    - name: Zoë
      dials:
        rigour: 7
      voice: "no"
"""


def problems(load, *arguments):
    with pytest.raises(FileError) as error:
        load(*arguments)
    return [" ".join(str(problem).split()) for problem in error.value.problems]


def test_all_faults_come_at_once_with_file_line_cause_and_nearest_name(committee, write, server):
    write("personas/ann.yml", "name: Ann\nmodle: openai/x\nvoice: a\nvoice: b\n")
    write("committees/mine.yml", "Members:\n  - ann\n  - Card: mya\nrubric: decison-quality\n")
    result = committee.ask("--committee", "mine")
    assert (result.code, server.requests) == (2, [])
    assert result.err.splitlines() == [
        'committees/mine.yml:3: there is no persona called "mya".',
        '  Did you mean "maya"?',
        'committees/mine.yml:4: there is no rubric called "decison-quality".',
        '  Did you mean "decision-quality"?',
        'personas/ann.yml:2: "modle" is not a known key.',
        '  Did you mean "model"?',
        'personas/ann.yml:4: "voice" is given twice, first on line 3.',
        "  Keep one.",
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("committee:\n  name: X\nmembers: [maya]", ':3: "members" is outside "committee". Indent'),
        ("committee:\n  name: X\n    members: [maya]", ":3: not valid YAML"),
        ("members:\n- card: maya\nrole: x", ':3: "role" is not a known key'),
        ("members:\n- card: maya\n- role: x", ":3: this member has no card"),
        ("members:\n\t- maya", ":2: not valid YAML: found character '\\t'"),
        ("members: [maya, Maya]", ':1: two members are called "maya"'),
        ("NAME: a\nName: b\nmembers: [maya]", ':2: "name" is given twice, first on line 1'),
        ("maya:\n  risk_tolerance: hihg", ':2: "risk_tolerance" cannot be "hihg"'),
        ("maya:\n  dials: {rigour: true}", ':2: "level" should be a whole number'),
        ("maya:\n  knows:\n  - Sales: 5m", "Put quotes around text"),
        ('maya:\n  knows: {file: "notes\\plan.md"}', "Use single quotes"),
        ('maya:\n  voice: "\\ud83d"', ":2: an escape here stands for no character"),
        (f"members: [{'x' * 300}.yml]", ":1: there is no persona"),
        ("", ":1: nothing is here"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", ": is not a text file"),
    ],
    ids=lambda value: value[:24],
)
def test_a_fault_names_its_line_and_cause(text, says, library, write):
    write("mine.yml", text)
    [problem] = problems(library.committee, "mine.yml")
    assert says in problem


SAVED = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "code fence": f"```yaml\n{CLEAN}```\n",
    "no-break spaces": CLEAN.replace("  ", "\xa0\xa0").replace(": ", ":\xa0"),
    "document marks": f"%YAML 1.1\n---\n{CLEAN}...\n",
    "letter case": CLEAN.replace("maya", "Maya").replace("members", "MEMBERS"),
    "spelling": CLEAN.replace("speed-of-light", "Speed of light").replace("rigour", "Rigor"),
    "quoted numbers": CLEAN.replace(" 1", ' "1"').replace(" 7", " '7'"),
    "bare no": CLEAN.replace('"no"', "no"),
}


@pytest.mark.parametrize("how", SAVED)
def test_however_it_was_saved_the_result_is_the_clean_files(how, library, write):
    write("committees/clean.yml", CLEAN)
    write("committees/Saved.yaml", SAVED[how])
    clean, saved = library.committee("clean"), library.committee("SAVED.yml")
    assert replace(saved, id="clean", source=clean.source) == clean


def test_a_full_stop_after_a_risk_tolerance_keeps_its_dial(library, write):
    write("ann.yml", "risk_tolerance: Low.")
    assert library.persona("ann.yml").dials["risk_tolerance"].level == 2


def test_json_is_yaml(library, write):
    write("ann.yml", json.dumps({"voice": "Fine 🙂"}))
    assert library.persona("ann.yml").voice == "Fine 🙂"


def test_config_is_read_like_any_other_file(home):
    (home / "config.yaml").write_bytes('Max-Calls: "12"\r\naliases: {快: a/b}'.encode("utf-16"))
    config = load_config()
    assert (config.max_calls, config.aliases["快"].model) == (12, "a/b")
    (home / "config.yaml").write_text("aliases:\n  work: {model: a/b, window: true}")
    assert ':2: "window" should be a whole number' in problems(load_config)[0]


def test_text_arrives_unchanged_and_controls_nothing(committee, write, server):
    text = '{"a": 1} {{ x }} {% EVALUATE'
    card = {"voice": text, "knows": [text], "lead_ins": {"opening": text}}
    write("personas/小明.yml", json.dumps(card))
    write("committees/mine.yml", "members: [小明, joe]\nprotocol: quick\nrubric: none")
    write("brief.txt", text)
    options = ("--option", "no", "--option", "later", "--file", "brief.txt")
    outcome = committee.ask("--committee", "mine", *options, question=text).json
    assert (outcome["status"], outcome["decision"]["winner"]) == ("decided", "no")
    assert list(outcome["deliberation"]["positions"]) == ["小明", "joe"]
    prompt = next(seen.prompt for seen in server.requests if speaker(seen) == "小明")
    assert prompt.count(text) == 4  # The question, the file, the voice and the fact.


def test_a_locale_that_is_not_utf8(write):
    write("committees/mine.yml", "purpose: 审查\nmembers: [{name: 小明}, {name: Zoë}]")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "moollm_committee", "list", "committees", "--json"]
    done = subprocess.run(command, env=os.environ | ascii_only, capture_output=True, check=True)
    assert "审查" in [it["about"] for it in json.loads(done.stdout)["committees"]]


def rubric(weights, accept=3):
    criteria = "".join(f"  c{n}:\n    weight: {weight}\n" for n, weight in enumerate(weights))
    return f"thresholds:\n  accept: {accept}\ncriteria:\n{criteria}"


@pytest.mark.parametrize(
    "weights",
    ["0.2 0.3 0.5", "20 30 50", "20% 30% 50%", "20% 0.3 .5", "20% 30 50", "2 3 5", "0,2 0,3 0,5"],
)
def test_weights_are_shares_of_their_sum(weights, library, write):
    write("mine.yml", rubric(weights.split()))
    shares = [criterion.weight for criterion in library.rubric("mine.yml").criteria.values()]
    assert float(weighted_total(shares, [1, 2, 5])) == 3.3


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (rubric([0, 0]), ":3: the weights add up to zero"),
        (rubric([1, -1]), ':7: "-1" is not a weight'),
        (rubric([1], accept=70), ":2: the accept threshold of 70 is outside the scale. Use 1 to 5"),
    ],
)
def test_a_rubric_that_cannot_grade_is_refused(text, says, library, write):
    write("mine.yml", text)
    assert says in problems(library.rubric, "mine.yml")[0]


def test_a_name_means_the_project_then_the_home_then_the_shipped_file(library, write, home):
    assert library.persona("maya").name == "Maya"
    write(home / "personas/maya.yml", "name: At home")
    assert library.persona("maya").name == "At home"
    write("personas/maya.yml", "name: In the project")
    assert library.committee("default").members[0].name == "In the project"
    write("theirs/personas/maya.yml", "name: Theirs")
    write("theirs/committees/board.yml", "members: [maya]")
    assert library.committee("theirs/committees/board.yml").members[0].name == "Theirs"
