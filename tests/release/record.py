"""Records a release for the tests beside this file: `pytest tests/release/record.py`.

Run it once, at the release's commit. It writes a folder named after the version.
"""

import io
import json
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.release import interface, session
from tests.support.command import write

ROOT = Path(__file__).parents[2]
DATABASES = {"journal.sql": "{home}/journal.db", "batch.sql": "out/batch.db"}
FINISHED, PAUSED, WAITING = "Should we finish?", "Should we pause?", "Why does it wait?"
KNOWING = "Should we keep the office?"
FILES = {
    "lease.md": "The rent is 4,000.\n",
    "ann.md": "The roof leaks.\n",
    "board.yml": """
        committee:
          name: The board
          protocol: poll.yml
          rubric: sound.yml
          members:
            - name: Ann
              dials: {caution: 8}
              knows: [The bank has called., {file: ann.md}]
            - {name: Ben, temperature: 0.2}
    """,
    "poll.yml": """
        roles: {members: 2..9}
        steps:
          - id: positions
            ask: members
            prompt: Vote.
            returns: {vote: position, reason: sentence, confidence: 0.0..1.0}
          - {id: count, compute: tally, with: {votes: positions, options: options}}
          - stop: decided
        output: {deliverable: positions, decision: count}
    """,
    "sound.yml": """
        rubric:
          criteria:
            reasons: {weight: 1, checks: ["Does it give a reason?"]}
          thresholds: {accept: 3.5}
    """,
    "questions.csv": """
        question,context,options,expected,private_facts
        Should we renew the lease?,It ends in May.,,yes,The rent is falling.|The roof is new.
        Which way should the crane go?,,Bridge|Ring road,Ring road,The bridge is weak.
        Should we hire?,,,no,
    """,
}


def test_record(committee, server, project, monkeypatch):
    release = Path(__file__).with_name(version("moollm-committee"))
    release.mkdir()
    for kind in session.KINDS:
        shutil.copytree(ROOT / kind, release / "yaml" / kind)

    def afresh(name, own_copies=True):
        (folder := project / name).mkdir()
        if own_copies:
            shutil.copytree(release / "yaml", folder, dirs_exist_ok=True)
        monkeypatch.chdir(folder)
        monkeypatch.setenv("COMMITTEE_HOME", str(project / f"{name}-home"))
        server.requests.clear()
        server.respond = lambda seen: None
        return project / f"{name}-home"

    def listed(facts):
        return sorted(set(facts))

    promised = {"commands": listed(interface.commands()), "python": listed(interface.python())}
    promised |= {"names": session.names(committee), "shipped": {}, "copied": {}}
    for name in sorted(path.stem for path in release.glob("yaml/protocols/*")):
        afresh(f"shipped-{name}", own_copies=False)
        facts = listed(session.run_of(committee, name, 2))
        promised["shipped"][name] = [it for it in facts if not it.startswith(".models.")]
        afresh(f"copied-{name}")
        facts = [*session.run_of(committee, name, 3), f"{len(server.requests)} calls"]
        promised["copied"][name] = listed(facts)
    afresh("mcp")
    promised["mcp"] = listed(interface.mcp_server(committee.model))
    afresh("results")
    promised["results"] = listed(session.results(committee, server))
    promised |= store(committee, server, monkeypatch, afresh("stores"), release)
    write(release / "promised.json", json.dumps(promised, indent=1) + "\n")


def store(committee, server, monkeypatch, home, release):
    for name, text in FILES.items():
        shutil.copy(write(name, text), write(release / "project" / name, ""))
    committee.ask("--protocol", "adversaria", question="We should move to Postgres.")
    committee.ask("--protocol", "roberts-rules")
    shutil.copytree(".committee", release / "project/memory", ignore=lambda *_: ["lock"])
    shutil.rmtree(home)

    committee.ask("--size", 2, question=FINISHED)
    committee.ask("--committee", "board.yml", "--file", "lease.md", question=KNOWING)
    committee.ask("--protocol", "quick", "--size", 3, "--max-calls", 6, question=PAUSED)
    chairing = b"OPEN last\nSAY They pay late.\nCALIBRATE maya paranoia 4\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(chairing)))
    committee("console")
    server.respond = lambda seen: {"same_finding": False}
    asked = ["--protocol", "adversarial-proposal", "--set", "interactive=true"]
    committee.ask(*asked, question=WAITING)
    batch = ["batch", "questions.csv", "--out", "out", "--committee", "board.yml"]
    assert committee(*batch, "--max-calls", 5, "--concurrency", 1, *committee.model).code == 4

    for name, path in DATABASES.items():
        with closing(sqlite3.connect(path.format(home=home))) as database:
            [(format,)] = database.execute("PRAGMA user_version")
            dump = "\n".join([*database.iterdump(), f"PRAGMA user_version = {format};\n"])
        dump = dump.replace(str(Path.cwd()), "<project>").replace(server.url, "<server>")
        (release / name).write_text(dump, "utf-8")
    outcomes = {
        it["question"]: committee("show", it["run"], "--json").json
        for it in committee("runs", "--json").json
    }
    return {
        "outcomes": {k: {f: v[f] for f in v if f != "files"} for k, v in outcomes.items()},
        "graph": committee("graph", "export").json,
        "lessons": committee("lessons", "--json").json,
    }
