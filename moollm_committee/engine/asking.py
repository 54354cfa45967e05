"""Asks a step's seats, sends faulty replies back, and holds the quorum."""

import asyncio
import itertools
from collections.abc import Sequence

from moollm_committee.digests import text_digest
from moollm_committee.engine import prompts
from moollm_committee.engine.context import Context
from moollm_committee.engine.host import Call, Host, RunError
from moollm_committee.engine.investigation import Investigation
from moollm_committee.engine.replies import read_reply
from moollm_committee.engine.requests import Attempt, build_request
from moollm_committee.engine.turns import CheckError, SeatTurn, lineup
from moollm_committee.errors import CommitteeError, ProviderError, ReplyError, ToolsRefusedError
from moollm_committee.journal.events import Absent
from moollm_committee.messages import Reply
from moollm_committee.record import Entry
from moollm_committee.specs.protocols.types import Ask

TRIES = 3

Result = list[Entry] | ProviderError | ReplyError


async def ask(host: Host, context: Context, step: Ask) -> None:
    pairs = lineup(context, step)
    count = context.begin(step, (seat for seat, _ in pairs), work=bool(pairs))
    names, record = (step.id, step.name), context.record

    def call(slot: int) -> Call:
        return SeatTurn(context, step, count, slot, *pairs[slot]).call()

    calls = [call(slot) for slot in range(len(pairs))]
    host.reserve([it for it in calls if _is_open(host, it)])
    if step.in_turns and calls:
        results = [await _attempt(host, context, calls[0])]
        version = record.publish(names, _entries(results), single=step.single)
        for slot in range(1, len(calls)):
            calls[slot] = call(slot)  # Again, now that the earlier speakers can be heard.
            results.append(await _attempt(host, context, calls[slot]))
            for entry in _entries(results[-1:]):
                record.append(version, entry)
    else:
        results = await _all_at_once(host, context, calls)
        record.publish(names, _entries(results), single=step.single)
    failures = [(it, r) for it, r in zip(calls, results, strict=True) if isinstance(r, Exception)]
    majority = len(calls) // 2 + 1
    needed = min(len(calls), majority if step.quorum is None else step.quorum)
    if len(calls) - len(failures) < needed:
        answered = f"{len(calls) - len(failures)} of {len(calls)} answered, and it needs {needed}"
        lead = f'No quorum in "{step.title}": {answered}.' if len(calls) > 1 else ""
        raise _failure(context, step.title, failures, lead)
    for failed, error in failures:
        if failed.place not in host.state.absences:
            host.emit(Absent(failed.place, failed.round, step.id, failed.seats[0], error.message))


async def ask_required(host: Host, context: Context, call: Call, title: str) -> list[Entry]:
    """The entries from a call that the run cannot do without."""
    host.reserve([call] if _is_open(host, call) else [])
    result = await _attempt(host, context, call)
    if isinstance(result, Exception):
        raise _failure(context, title, [(call, result)], "")
    return result


async def _all_at_once(host: Host, context: Context, calls: Sequence[Call]) -> list[Result]:
    """Every call is seen through before any error is raised, so no paid reply is dropped."""
    attempts = (_attempt(host, context, call) for call in calls)
    results: list[Result] = []
    for result in await asyncio.gather(*attempts, return_exceptions=True):
        if not isinstance(result, list | ProviderError | ReplyError):
            raise result
        results.append(result)
    return results


async def _attempt(host: Host, context: Context, call: Call) -> Result:
    """Replays the journal's replies to this place, and asks only if none of them will do."""
    if absence := host.state.absences.get(call.place):
        return ReplyError(absence.reason)
    stored, investigation = list(host.state.replies.get(call.place, ())), Investigation(host, call)
    attempt, faults = Attempt(0), 0
    for n in itertools.count():
        try:
            if n < len(stored):
                reply = stored[n]
            else:
                attempt = attempt._replace(seed=_seed(context, call.place, n))
                reply = await _send(host, call, attempt, investigation)
            if await investigation.follow(n, reply):
                continue
            said = read_reply(reply, call.schema)
            if call.prepare:
                await call.prepare(n, said)
            entries = call.accept(said)
        except ProviderError as error:
            return error
        except ReplyError as error:
            if not isinstance(error, CheckError) and (entries := call.fallback()):
                break
            attempt, faults = _after(attempt, reply, error), faults + 1
            investigation.end_conversation()
            # A resume begins a new set of tries. Within a set, a seat only mends its reply.
            investigation.is_open = faults % TRIES == 0 or (reply.cut_off and investigation.is_open)
            if faults % TRIES == 0 and n >= len(stored):
                message = (
                    f"no usable reply in {TRIES} tries. The last was sent back: {error.message}"
                )
                return ReplyError(message, "A stronger model may do better.")
        else:
            break
    for entry in entries:
        context.enter(entry)
    return entries


async def _send(host: Host, call: Call, attempt: Attempt, investigation: Investigation) -> Reply:
    profile, chosen = host.model(call.model)
    findings = investigation.findings(profile)
    request = build_request(call, profile, chosen, attempt, findings)
    try:
        return await host.send(call, request, is_query=bool(findings.query))
    except ToolsRefusedError:
        if not findings.conversation and host.model(call.model)[0].tools:
            raise
        investigation.end_conversation()
        return await _send(host, call, attempt, investigation)


def _after(attempt: Attempt, reply: Reply, error: ReplyError) -> Attempt:
    # Only a reply that was sound but incomplete is worth showing. A model copies a broken one.
    is_sound = isinstance(error, CheckError)
    reason = f"{error.message.rstrip('.')}. {error.remedy}"
    return attempt._replace(
        correction=prompts.sent_back(reason, reply.text if is_sound else ""),
        cut_offs=attempt.cut_offs + reply.cut_off,
        malformed=attempt.malformed or not (is_sound or reply.cut_off or reply.refusal),
    )


def _seed(context: Context, place: str, attempt: int) -> int:
    key = repr((context.plan.seed, context.plan.take, place, attempt))
    return int(text_digest(key)[:8], 16) >> 1


def _is_open(host: Host, call: Call) -> bool:
    """A call with a reply may still need another try, which the budget meets when it comes."""
    return call.place not in host.state.replies and call.place not in host.state.absences


def _entries(results: Sequence[Result]) -> list[Entry]:
    return [entry for result in results if isinstance(result, list) for entry in result]


def _failure(
    context: Context, title: str, failures: Sequence[tuple[Call, CommitteeError]], lead: str
) -> RunError:
    causes: dict[tuple[str, str], dict[str, None]] = {}
    for call, error in failures:
        causes.setdefault((call.model, error.message), {}).update(dict.fromkeys(call.seats))
    lines = [
        f'{", ".join(seats)} ({model}) failed in "{title}": {reason}'
        for (model, reason), seats in causes.items()
    ]
    seats = list({context.original(id): None for group in causes.values() for id in group})
    return RunError("\n".join(filter(None, [lead, *lines])), failures[0][1].remedy, seats)
