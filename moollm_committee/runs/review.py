"""Turns what a user wants reviewed into the files, question and inputs of a run."""

import dataclasses
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from moollm_committee.errors import InputError
from moollm_committee.options import ReviewOptions, StrPath, checked, only
from moollm_committee.project.attachments.collect import Attached, attach
from moollm_committee.project.attachments.formats import READERS, suffix_of
from moollm_committee.project.attachments.screen import Policy, name_in, path_from
from moollm_committee.project.changes import changed_files
from moollm_committee.project.revisions import commit, resolve, top_of
from moollm_committee.rules.listings import numbered
from moollm_committee.runs.attachments import shared_policy
from moollm_committee.runs.options import RunOptions, Subject
from moollm_committee.runs.planning import convene
from moollm_committee.runs.workspace import RESULTS
from moollm_committee.specs.attachment import Attachment, Listing
from moollm_committee.specs.library import Library
from moollm_committee.text import listed

PROTOCOL = "review"
MESSAGES = "the commit messages"


class _Gathered(NamedTuple):
    about: str
    attached: Attached
    background: Sequence[Attachment] = ()
    workspace: Path | None = None


def review_options(
    paths: StrPath | Sequence[StrPath], diff: bool | str | None, options: ReviewOptions
) -> RunOptions:
    """With no paths and no `diff`, it is the uncommitted changes. Nothing is read yet."""
    options = checked(options, ReviewOptions)
    names = tuple(
        os.fspath(it) for it in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    )
    if diff == "" or not all(name.strip() and "\0" not in name for name in names):
        remedy = "If it came from a variable, check that the variable is set."
        raise InputError("A path or the reference to compare with is empty or not text.", remedy)
    reference = diff if isinstance(diff, str) else "HEAD" if diff or not names else None
    gate = {"fail_on": options["fail_on"]} if "fail_on" in options else {}
    own = RunOptions(
        subject=Subject(names, reference), inputs={**options.get("inputs", {}), **gate}
    )
    return RunOptions(protocol=PROTOCOL) | only(options, RunOptions) | own


def with_subject(options: RunOptions, library: Library) -> RunOptions:
    """Reads the `subject`. A question that the user gave is added to the one that it makes."""
    committee, protocol = convene(options, library)
    if not {"reviewed", "not_reviewed"} <= protocol.inputs.keys():
        remedy = f"Start from a copy of the shipped protocol, {PROTOCOL}."
        raise InputError(f"{protocol.name} is not a protocol for reviews.", remedy)
    project, (paths, reference) = library.project.resolve(), options["subject"]
    results = {path_from(project, os.fspath(out)): RESULTS} if (out := options.get("out")) else {}
    policy = shared_policy(options | {"withheld": results}, library, [(committee, protocol, None)])
    about, attached, background, workspace = (
        _change(project, paths, reference, policy) if reference else _files(project, paths, policy)
    )
    scope = {
        "reviewed": [file.name for file in attached.files],
        "not_reviewed": [{"file": it, "reason": why} for it, why in attached.left_out.items()],
    }
    can_look = attached.files and protocol.tools and options.get("max_lookups") != 0
    gathered = RunOptions(
        question=f"Review {about}.\n\n{options.get('question', '')}",
        attachments=[*background, *attached.files],
        inputs={**options.get("inputs", {}), **scope},
        notes=attached.notes,
    )
    return RunOptions(workspace=workspace if can_look else None) | options | gathered


def _files(project: Path, paths: Sequence[str], policy: Policy) -> _Gathered:
    """No workspace comes with them: a contract's folder is not the reviewers' business."""
    attached, root = attach(paths, project, policy), project
    with suppress(InputError):
        root = _root(project, policy)

    def under_review(file: Attachment) -> Attachment:
        listing = Listing("whole", numbered(file.text), suffix_of(file.name) in READERS)
        name = name_in(root, project / file.name)
        return replace(file, name=name, listing=None if file.picture else listing)

    left_out = {name_in(root, project / name): why for name, why in attached.left_out.items()}
    files = list(map(under_review, attached.files))
    return _Gathered(listed(paths), Attached(files, attached.notes, left_out))


def _change(project: Path, paths: Sequence[str], reference: str, policy: Policy) -> _Gathered:
    root = _root(project, policy)
    named = path_from(project, reference)
    if named.is_relative_to(root) and os.path.lexists(named) and not commit(root, reference):
        paths, reference = [reference, *paths], "HEAD"  # As in: review --diff src
    within = [path_from(project, path) for path in paths]
    within = [path.parent.resolve() / path.name for path in within]
    for written, path in zip(paths, within, strict=True):
        if not path.is_relative_to(root):
            raise InputError(f'"{written}" lies outside {root}.', "Name a path in that folder.")
    revisions = resolve(root, reference)
    # What the shell completed starts at the working folder, and the screen starts at the top.
    exclude = [
        str(path_from(project, it)) if it.startswith(("./", "../")) else it for it in policy.exclude
    ]
    attached = changed_files(root, revisions, within, dataclasses.replace(policy, exclude=exclude))
    about = f"the changes {'in' if revisions.end else 'since'} {reference}"
    about = "the uncommitted changes" if reference == "HEAD" else about
    if revisions.end not in ("", commit(root, "HEAD")):
        note = f"Look-ups show the files outside {reference} as they are today."
        attached = replace(attached, notes=[*attached.notes, note])
    messages = revisions.messages(root, within)
    background = [Attachment(MESSAGES, messages)] if messages and attached.files else []
    return _Gathered(about + (f" to {listed(paths)}" if paths else ""), attached, background, root)


def _root(project: Path, policy: Policy) -> Path:
    """Names start at the top of the repository, as git's and SARIF's do, if that is in bounds."""
    top, bound = top_of(project), policy.confine
    return top if not bound or top.is_relative_to(bound) else bound
