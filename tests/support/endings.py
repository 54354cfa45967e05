"""Each way that a shipped protocol can end, played with replies as long as a capable model's."""

import asyncio
import json
import os
import re
import sys
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path

from moollm_committee import deliberate_async, evaluate_async, resume_async, review_async
from moollm_committee.journal.store import Journal
from tests.support import reviewing
from tests.support.checking import HONEST, INVENTED, terms
from tests.support.command import failing_grade, fields, speaker, task, write
from tests.support.filling import fill, prose
from tests.support.server import Stall, Status, schema_in

QUESTION = "Should we replace our billing system with Meterline before the spring renewals?"
MEMBERS = ["Maya", "Frankie", "Joe", "Vic", "Tammy"]
CRITICS = ["Running cost", "Migration risk", "Support staff", "Fresh start"]
BUY, BUILD, WAIT = OPTIONS = ["Buy Meterline", "Build our own usage billing", "Wait a year"]
APPROACHES = [BUY, BUILD, WAIT, "Bill by hand"]
YES, NO, ABSTAIN = "yes (support)", "no (oppose)", "abstain (need_data)"
MOTION = "That we sign with **Meterline** once it adds an exit clause"
LONG_MOTION = (
    f"{MOTION}, that finance runs both systems side by side until the invoices agree, and that "
    "the board hears a report before the old system is switched off."
)
CLAIM = "We should replace our billing system with Meterline."
TITLE = "Move invoicing to `meterline.py` behind a flag"
MEASURE = "The chance that the move is finished before the spring renewals"
OBJECTION = "Nothing shows that old invoices survive the move."
ATTACK, ANSWER = "The contract has no way out.", "Meterline has offered an exit clause."
BUILDER = "open('meterline.py', 'w').write('FLAG = True')"


def at_length(opening, seed=""):
    """Paragraphs, emphasis, code and a list."""
    body, point, last = (prose(size, f"{opening}{seed}{size}") for size in (330, 90, 200))
    return (
        f"{opening} {body}.\n\n- **The term** is the risk. {point}.\n- See `terms.md`.\n\n{last}."
    )


def capable(schema, seed, in_list=False):
    if "enum" in schema:
        return schema["enum"][0]
    match schema["type"]:
        case "object":
            if "quote" in schema["properties"]:
                return {"file": "terms.md", "quote": "The term has no exit clause."}
            parts = schema["properties"].items()
            return {name: capable(it, seed + name, in_list) for name, it in parts}
        case "array":
            count = min(max(2, schema.get("minItems", 0)), schema.get("maxItems", 2))
            return [capable(schema["items"], f"{seed}{n}", True) for n in range(count)]
        case "number" if schema.get("maximum") == 1:
            return 0.7
        case "string" if in_list:
            return f"{prose(140, seed)}."
        case "string":
            return at_length("The fee is known, and the cost of leaving is not.", seed)
    return fill(schema)


def each(*values, among=MEMBERS):
    return lambda seen: values[among.index(speaker(seen))]


def backing(*chosen):
    """The critics are anonymous here, so each finds itself and its choice by their approaches."""

    def backs(seen):
        pattern = r"Conjectures, (Member \w)\n(?:> option.*\n)?> approach: (.*)"
        labels = {approach: label for label, approach in re.findall(pattern, seen.prompt)}
        own = next(n for n, it in enumerate(APPROACHES) if labels.get(it) == speaker(seen))
        return labels[chosen[own]]

    def perspectives(seen):
        count = schema_in(seen)["properties"]["perspectives"]["maxItems"]
        return [{"name": name} for name in CRITICS[:count]]

    approach = each(*APPROACHES, among=CRITICS)
    return {"perspectives": perspectives, "approach": approach, "backs": backs, "domain": "billing"}


def contest(attacks, answers, relation="undermines"):
    """The adversary attacks the claim and then each answer, for so many rounds."""

    def nodes(seen):
        if "target" not in (node := schema_in(seen)["properties"]["nodes"]["items"]["properties"]):
            return [{"text": CLAIM}, {"text": "We should keep the system that we have."}]
        targets, made = node["target"]["enum"], seen.prompt.count
        if "links" in fields(seen):
            attack = {"target": targets[-bool(made(ATTACK))], "relation": relation}
            return [attack | {"text": f"{ATTACK} {prose(260)}."}] * (made(ATTACK) < attacks)
        if "conceded" in fields(seen):
            answer = {"target": targets[-1], "text": f"{ANSWER} {prose(260, 'answer')}."}
            return [answer] * (made(ANSWER) < answers)
        return [{"text": prose(260, f"{task(seen)}{n}")} for n in range(2)]

    return {"nodes": nodes, "links": []}


def panel(*estimates):
    def estimate(seen):
        return estimates["ABCDE".index(speaker(seen)[-1])]

    return {"kind": "probability", "unit": "percent", "measure": MEASURE, "estimate": estimate}


@dataclass(frozen=True)
class Ending:
    protocol: str
    headline: str  # With its count in brackets, as the list of runs has it.
    says: tuple = ()  # What follows the headline, in order.
    replies: dict = field(default_factory=dict)  # By field: a value, or a function of the request.
    options: dict = field(default_factory=dict)
    answers: tuple = ()  # To each pause in turn.
    after: "Ending | None" = None  # A run that must come first.
    passes: bool = True
    fault: object = None  # What the server does to...
    at: str = ""  # ...a request with this field, or from this seat.

    def respond(self, seen):
        if self.at in {*fields(seen), speaker(seen)} and self.fault:
            return self.fault
        if speaker(seen) == "evaluator":
            return {"claims": [], "figures": []} | ({} if self.passes else failing_grade(seen))
        given = {name: it for name, it in self.replies.items() if name in fields(seen)}
        chosen = {name: it(seen) if callable(it) else it for name, it in given.items()}
        return capable(schema_in(seen), seen.prompt) | chosen


async def play(ending, server):
    """Runs it in the working folder, and returns the run's state."""
    if ending.after:
        await play(ending.after, server)
    stalled = threading.Event()

    def respond(seen):
        if isinstance(reply := ending.respond(seen), Stall):
            stalled.set()
        return reply

    server.respond = respond
    running = asyncio.create_task(_start(ending, server))
    while not (running.done() or stalled.is_set()):
        await asyncio.wait([running], timeout=0.02)
    if running.cancel():
        await asyncio.wait([running])
    else:
        running.result()
    for answer in ending.answers:
        await resume_async("last", answer=answer)
    journal = Journal()
    return journal.state(journal.find("last"))


async def _start(ending, server):
    options = {"model": "openai/mock", "api_base": server.url, "seed": 1, "files": [terms()]}
    options |= ending.options
    if ending.protocol == "evaluate":
        return await evaluate_async(write("memo.md", ending.replies["work"]), **options)
    if ending.protocol == "review" or "executor" in options.get("inputs", ()):
        reviewing.repository()
        builder = {"commands": {"builder": {"run": [sys.executable, "-c", BUILDER]}}}
        write(Path(os.environ["COMMITTEE_HOME"], "config.yml"), json.dumps(builder))
    if ending.protocol == "review":
        if not ending.replies.get("unchanged"):
            write("shop/cart.py", reviewing.UNGUARDED)
        return await review_async(diff=True, **options)
    return await deliberate_async(QUESTION, protocol=ending.protocol, **options)


def _debates(protocol):
    def voting(headline, says, *votes, choice="undecided", **more):
        replies = {"vote": each(*votes), "choice": choice}
        return Ending(protocol, headline, says, replies, **more)

    split = voting(
        "yes (3 yes, 2 no)", ("Dissent: Maya and Vic.",), NO, YES, YES, NO, YES, choice="yes"
    )
    buy, build, wait = (f"{option} (support)" for option in OPTIONS)
    if_so, named = f"{BUY} (conditional)", {"options": OPTIONS}
    sure = {"vote": YES, "confidence": 0.9}
    return {
        "split": split,
        "on conditions": voting(
            f"{BUY}, on conditions (3 of 5 votes)", ("Dissent: Maya. Abstained: Tammy.",),
            wait, if_so, if_so, buy, ABSTAIN, choice=BUY, options=named,
        ),
        "tie": voting(
            "undecided (tied 2 to 2)",
            (f"For {BUY}: Maya and Frankie. For {BUILD}: Joe and Vic. Abstained: Tammy.",),
            buy, buy, build, build, ABSTAIN, options=named,
        ),
        "most abstain": voting(
            "undecided (3 abstain, 1 yes, 1 no)",
            ("For: Maya. Against: Frankie. Abstained: Joe, Vic and Tammy.",),
            YES, NO, ABSTAIN, ABSTAIN, ABSTAIN,
        ),
        "settled": Ending(
            protocol, "yes (5 yes)", (), sure, {"inputs": {"rounds": "as-needed"}}
        ),
        "escalated": replace(
            split, passes=False, says=(*split.says, "Escalated to you"),
            options={"max_revisions": 1},
        ),
        "memo departs": replace(
            split, replies=split.replies | {"choice": "no"}, says=("departs from the vote",)
        ),
        "one absent": replace(
            split, headline="yes (3 yes, 1 no)", says=("Dissent: Maya.", "Vic was absent from"),
            fault="I would rather not.", at="Vic",
        ),
    }  # fmt: skip


def _polls(protocol):
    def answering(*answers):
        return {"correct_answer": each(*answers), "reason": at_length("I vote as I do for cost.")}

    signed = ("Dissent: Maya and Vic.", "not graded", "Frankie, who voted yes", "I vote")
    return {
        "split": Ending(
            protocol, "yes (3 yes, 2 no)", signed, answering("no", "yes", "yes", "no", "yes")
        ),
        "tie": Ending(
            protocol, "undecided (tied 2 to 2)", (f"For {BUILD}: Joe and Vic.", "not graded"),
            answering(BUY, BUY, BUILD, BUILD, WAIT), {"options": OPTIONS},
        ),
    }  # fmt: skip


def _meetings(protocol):
    def meeting(headline, says, *votes, **replies):
        usual = {"text": MOTION, "amends": False, "vote": each(*votes)}
        return Ending(protocol, headline, says, usual | replies)

    motion = MOTION.replace("*", "")
    carried = meeting(
        f"Carried: {motion} (4 yes, 1 no)", ("Dissent: Joe.",), YES, YES, NO, YES, YES
    )
    return {
        "carried": carried,
        "long motion": meeting(
            "Carried (4 yes, 1 no)", ("Dissent: Joe.", "The motion", "is switched off."),
            YES, YES, NO, YES, YES, text=LONG_MOTION,
        ),
        "defeated": meeting(
            f"Defeated: {motion} (4 no, 1 yes)", ("Dissent: Maya.",), YES, NO, NO, NO, NO
        ),
        "tie": meeting(
            f"Defeated: {motion} (2 yes, 2 no, 1 abstain)",
            ("For: Maya and Frankie. Against: Joe and Vic.", "A tie defeats a motion."),
            YES, YES, NO, NO, ABSTAIN,
        ),
        "most abstain": meeting(
            f"Undecided: {motion} (4 abstain, 1 yes)", ("For: Maya.",), YES, *[ABSTAIN] * 4
        ),
        "no motion": meeting("No decision", ("Nobody moved a motion",), moves=False),
        "no second": meeting(
            "No decision", ("for want of a second", "The motion", "exit clause"), seconds=False
        ),
        "escalated": replace(carried, passes=False, says=("Escalated to you",)),
    }  # fmt: skip


def _conjectures(protocol):
    def at_tier(tier, headline, says, replies, answers=(), **options):
        return Ending(
            protocol, headline, says, replies, {"inputs": {"tier": tier}} | options, answers
        )

    quick, split = {"answer": "Buy **Meterline**", "runner_up": WAIT}, backing(BUY, BUILD, BUY, BUY)
    won = at_tier("moderate", f"{BUY} (2 of 3 votes)", ("Dissent: Migration risk.",), split)
    return {
        "survivor": won,
        "quick": at_tier("quick", BUY, ("no critics",), quick),
        "quick with options": at_tier("quick", BUY, ("no critics",), quick, options=OPTIONS),
        "deadlock": at_tier(
            "deep", "",
            ("Paused.", "Which conjecture wins?", BUILD, "--answer winner=migration_risk"), split,
        ),
        "ruling for the one": at_tier(
            "deep", f"{BUILD}, by the chair's ruling (1 of 4 votes)",
            ("Dissent: Running cost, Support staff and Fresh start.",),
            split, [{"winner": "migration_risk"}],
        ),
        "ruling for none": at_tier(
            "deep", f"{WAIT}, by the chair's ruling (0 of 4 votes)",
            ("Dissent: Running cost, Migration risk, Support staff and Fresh start.",),
            backing(BUY, BUILD, BUY, BUILD), [{"winner": "support_staff"}],
        ),
        "escalated": replace(won, passes=False, says=("Escalated to you",)),
    }  # fmt: skip


def _arguments(protocol):
    def arguing(headline, says, replies, after=None, **inputs):
        return Ending(
            protocol, f"{headline}: {CLAIM}", says, replies, {"inputs": inputs}, (), after
        )

    falls = arguing(
        "The claim falls", ("The deciding argument, from Adversary", ATTACK), contest(1, 0)
    )
    built = arguing("For now, the claim stands", ("no verdict",), contest(0, 0), phase="steelman")
    return {
        "stands": arguing(
            "The claim stands", ("from Advocate", ANSWER, "The attack", ATTACK), contest(1, 1)
        ),
        "falls": falls,
        "undecided": arguing(
            "The claim is undecided", (ATTACK,), contest(1, 0, "contradicts")
        ),
        "untested": arguing("For now, the claim stands", ("no turn", ANSWER), contest(2, 2)),
        "steelman": built,
        "crucible": arguing(
            "For now, the claim falls", ("no verdict", ATTACK), contest(1, 0), built,
            phase="crucible",
        ),
        "appeal": arguing(
            "The claim falls", (ATTACK,), {"nodes": [], "links": []}, falls,
            phase="appeal", grounds="Staffing was ignored.",
        ),
        "escalated": replace(falls, passes=False, says=("Escalated to you",)),
    }  # fmt: skip


def _estimates(protocol):
    close = Ending(
        protocol, f"42 percent: {MEASURE}",
        ("converged in round 1", "from 40 to 45", "from 30 to 60"), panel(30, 40, 42, 45, 60),
    )  # fmt: skip
    return {
        "converged": close,
        "not converged": Ending(
            protocol, f"No consensus, around 42 percent: {MEASURE}",
            ("did not converge in 4 rounds", "from 20 to 70"), panel(5, 20, 42, 70, 90),
        ),
        "of an option": replace(
            close, headline=f"42 percent for {BUY}: {MEASURE}", options={"options": OPTIONS}
        ),
        "escalated": replace(close, passes=False, says=("Escalated to you",)),
    }  # fmt: skip


def _proposals(protocol):
    plan, asks = f"Plan: {TITLE.replace('`', '')}", {"inputs": {"interactive": True}}
    ruled = [{"ruling": "in_part"}] * 4
    differ = {
        "title": TITLE,
        "same_finding": False,
        "objections": lambda seen: ruled if "steps" in fields(seen) else [OBJECTION, ATTACK],
        "strengths": "You found the cause.",
        "question": "What of old invoices?",
    }
    reconciled = Ending(protocol, plan, ("two proposals",), differ)
    go, stop = {"proceed": True}, {"proceed": False}
    declined = "No plan: the chair stopped the run"
    return {
        "reconciled": reconciled,
        "converged": Ending(protocol, plan, ("converged",), {"title": TITLE}),
        "unopposed": Ending(
            protocol, plan, ("reviewed alone",), {"title": TITLE}, fault="No.", at="Proposer B"
        ),
        "checkpoint": Ending(
            protocol, "", ("Paused.", "Go on to the synthesis?", "--answer proceed=yes"),
            differ, asks,
        ),
        "second checkpoint": Ending(protocol, "", ("Send the reviews",), differ, asks, [go]),
        "declined": Ending(protocol, declined, ("not reconciled",), differ, asks, [stop]),
        "declined later": Ending(protocol, declined, ("a draft",), differ, asks, [go, stop]),
        "escalated": replace(reconciled, passes=False, says=("Escalated to you",)),
    }  # fmt: skip


def _plans(protocol):
    pair = {"seats": {"challenger": "openai/other"}}

    def planning(headline, says, inputs=None, **replies):
        usual = {"title": TITLE, "challenge": at_length(OBJECTION), "files": ["meterline.py"]}
        options = pair | {"yes": True, "inputs": inputs or {}}
        return Ending(protocol, headline, says, usual | replies, options)

    title, built = TITLE.replace("`", ""), {"executor": "builder"}
    agreed = planning(f"Plan agreed: {title}", ("ends at the plan",))
    objection = ("still objects", "The open objection, from Challenger", OBJECTION)
    return {
        "agreed": agreed,
        "disputed": planning(f"Plan disputed: {title}", objection, satisfied=False),
        "own plan": planning("Plan agreed", (), {"plan": at_length("Add a flag.")}),
        "too vague": planning(
            "Too vague to plan", ("How fast?",), task_is="vague", missing=["How fast?"]
        ),
        "ship": planning(f"Ready to ship: {title}", (), built),
        "ship, disputed": planning(
            f"Ready to ship, over an objection: {title}", objection, built, satisfied=False
        ),
        "no ship": planning(f"Do not ship: {title}", ("Escalated",), built, verdict="no_ship"),
        "approval": Ending(protocol, "", ("Start this run?", "--answer proceed=yes"), {}, pair),
        "declined": Ending(
            protocol, "No plan: the run was not approved", (), {}, pair, [{"proceed": False}]
        ),
        "escalated": replace(agreed, passes=False, says=("Escalated to you",)),
    }


def _reviews(protocol):
    found = {"findings": [reviewing.finding()]}
    return {
        "findings": Ending(protocol, "Reviewed: 1 finding (1 high)", (), found),
        "clean": Ending(protocol, "Passed: no findings", (), {"findings": []}, {"fail_on": "low"}),
        "blocked": Ending(protocol, "Failed: 1 finding (1 high)", (), found, {"fail_on": "high"}),
        "incomplete": Ending(
            protocol, "Incomplete: a reviewer is missing, and the others have 1 finding (1 high)",
            ("Ines was absent",), found, fault="No.", at="Ines",
        ),
        "nothing": Ending(protocol, "Nothing to review: no changes", (), {"unchanged": True}),
    }  # fmt: skip


def _grades(protocol):
    return {
        "passes": Ending(protocol, "passes", ("Accepted",), {"work": HONEST}),
        "fails": Ending(protocol, "does not pass", ("did not check out",), {"work": INVENTED}),
    }


def _alone(protocol):
    replies = {"correct_answer": "no", "reason": at_length("I vote no.")}
    return {"answer": Ending(protocol, "no", ("not graded", "Adviser", "I vote no."), replies)}


def _unfinished(usual, last, so_far=""):
    """The usual ending, cut short at the call that has the field `last`."""
    late = replace(usual, headline=so_far, at=last)
    return {
        "failed": replace(late, says=("Failed", "Bad key."), fault=Status(401, "Bad key.")),
        "interrupted": replace(late, says=("Nothing is lost.", "committee resume"), fault=Stall()),
        "capped": replace(
            usual, headline="", says=("cap of 0", "committee resume"),
            options=usual.options | {"max_calls": 0},
        ),
    }  # fmt: skip


def _all():
    counted = "yes so far (3 yes, 2 no)"
    for protocol, endings, *cut in [
        ("adversarial-committee", _debates, "recommendation", counted),
        ("quick", _debates, "recommendation", counted),
        ("vote", _polls, "correct_answer"),
        ("pool-facts", _polls, "reason"),
        ("solo", _alone, "reason"),
        ("roberts-rules", _meetings, "recommendation", "yes so far (4 yes, 1 no)"),
        ("conjecture-criticism", _conjectures, "why_it_wins"),
        ("adversaria", _arguments, "summary"),
        ("delphi", _estimates, "recommendation"),
        ("adversarial-proposal", _proposals, "blind_spots"),
        ("adversarial-planning", _plans, "satisfied"),
        ("review", _reviews, "findings"),
        ("evaluate", _grades, "evaluator"),
    ]:
        own = endings(protocol)
        usual = own.get("converged") or next(iter(own.values()))
        for name, ending in (own | _unfinished(usual, *cut)).items():
            yield f"{protocol}: {name}", ending


ENDINGS = dict(_all())
