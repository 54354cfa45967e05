"""Turns a document that a user wants graded into the question, files and input of a run."""

import os
from pathlib import Path

from moollm_committee.errors import InputError
from moollm_committee.options import EvaluateOptions, StrPath, checked, only
from moollm_committee.project.attachments.collect import attach
from moollm_committee.runs.attachments import shared_policy
from moollm_committee.runs.options import RunOptions
from moollm_committee.runs.planning import convene
from moollm_committee.specs.committee import Committee
from moollm_committee.specs.library import Library
from moollm_committee.text import listed

_PROTOCOL = Path(__file__).with_suffix(".yml")
_NO_QUESTION = "No question was given. Take it to be the one that the work sets itself."


def evaluate_options(work: StrPath, options: EvaluateOptions) -> RunOptions:
    """Nothing is read yet."""
    options = checked(options, EvaluateOptions)
    return only(options, RunOptions) | {"work": os.fspath(work)}


def with_work(options: RunOptions, library: Library) -> RunOptions:
    """Reads the `work`, and its sources, among which it must not count itself."""
    options = options | {"protocol": _PROTOCOL, "formed": Committee("evaluator", "Evaluator", ())}
    policy = shared_policy(options, library, [(*convene(options, library), None)])
    name = options["work"]
    work = attach([name], library.project, policy)
    if len(work.files) != 1 or not work.files[0].text.strip():
        remedy = "Name one document with text in it. Give its sources with --file."
        raise InputError(f'"{name}" is not one text to grade.', remedy)
    [document], attached = work.files, attach(options.get("files", ()), library.project, policy)
    words = document.text.split()
    sources = [it for it in attached.files if it.text.split() != words and not it.is_hearsay]
    others = listed([it.name for it in attached.files if it not in sources])
    dropped = [f"Left out {others}: the work and the records of runs are not sources."] * bool(
        others
    )
    if options.get("files") and not sources:
        cause = " ".join(["--file gives no source.", *attached.notes, *dropped])
        raise InputError(cause, "Name the documents that the work rests on.")
    question = options.get("question", "").strip()
    return options | RunOptions(
        question=question or f"Evaluation of {document.name}\n\n{_NO_QUESTION}",
        question_is_source=bool(question),
        inputs={"work": document.text},
        files=(),
        attachments=sources,
        notes=[*work.notes, *attached.notes, *dropped],
    )
