"""What is carried from one question to the next, and what the console offers on the way."""

import threading

import pytest

from tests.support.checking import HONEST, claim, grading, terms
from tests.support.command import fields, speaker, write

PUT = "PRESENT Should we take Client X?"
QUICK = {"protocol": "quick", "size": 3}
ASKED = QUICK | {"question": "Should we take Client X?", "options": ["yes", "no"]}


def listed(result, question):
    """What PRESENT says that the run will use."""
    return " ".join(result.out.partition(f"The question\n{question}")[2].split("Next:")[0].split())


def votes_on(server, words):
    return [speaker(it) for it in server.requests if "vote" in fields(it) and words in it.prompt]


def test_a_follow_up_has_the_record_the_files_and_the_committee_but_not_the_ballot(piped, server):
    server.respond = lambda seen: {"statement": "They pay late."}
    first = [f"ATTACH {terms()}", "SET options=sign | wait", PUT, "RUN", "@joe Is it urgent?"]
    piped(*first, options=("--protocol", "quick", "--size", 2))
    made, server.respond = len(server.requests), lambda seen: None
    result = piped(
        "OPEN last", "FOLLOW-UP And at half the fee?", "SET effort=low", "RUN", options=()
    )
    assert (result.code, result.err) == (0, "")
    assert "Follows run" in listed(result, "And at half")
    assert "Options" not in listed(result, "And at half")
    later = server.requests[made:]
    assert set(map(speaker, later)) == {"Clerk", "Maya", "Frankie", "evaluator"}
    for remembered in ("They pay late.", "$6,000 a month", "Should we take Client X?"):
        assert remembered in later[1].prompt


def test_a_follow_up_remembers_what_members_were_asked_and_every_earlier_run(piped, server):
    piped(PUT, "RUN", "@joe Is it urgent?", "FOLLOW-UP Second?", "RUN", "FOLLOW-UP Third?", "RUN")
    opening = next(it.prompt for it in server.requests[::-1] if speaker(it) == "Maya")
    assert all(words in opening for words in ("Is it urgent?", "Second?", "Client X"))


def test_choices_since_the_verdict_apply_to_a_follow_up_and_present_starts_afresh(piped, server):
    result = piped(PUT, "RUN", "PROTOCOL vote", "FOLLOW-UP Second?", "PRESENT Third?")
    assert "Protocol vote" in listed(result, "Second?")
    assert "Follows" not in listed(result, "Third?")


def test_a_follow_up_needs_a_run_and_a_question(piped):
    result = piped("FOLLOW-UP Why?", PUT, "RUN", "FOLLOW-UP")
    assert "no run to follow up" in result.out and "needs a question" in result.err


async def test_after_a_verdict_a_sentence_is_offered_as_a_follow_up_that_stays_on_screen(console):
    async with console((100, 50), rubric="none", **ASKED) as me:
        await me.enter("RUN")
        await me.sees("DECIDED")
        first = me.session.run.id
        await me.enter("What if they pay late?")
        await me.sees("Enter asks that as a follow-up. PRESENT asks it afresh.")
        await me.press("enter")
        await me.sees(f"follows run {first}", "Enter for DEBATE", f"Run {first}: quick")
        await me.enter("RUN")
        await me.until(lambda: me.session.run and me.session.run.state.finished)
        assert me.session.run.state.plan.follows == first
        me.app.transcript.scroll_home()
        await me.sees("Opening statements")
        assert "What if they pay late?" not in me.screen


async def test_after_a_verdict_present_takes_the_sentence_afresh(console):
    async with console(**ASKED) as me:
        await me.enter("RUN")
        await me.sees("ACCEPTED")
        await me.enter("Should we move to Lisbon?")
        await me.sees("PRESENT asks it afresh")
        await me.enter("PRESENT")
        await me.sees("Should we move to Lisbon?", "Enter for DEBATE")
        assert me.session.full_plan().follows is None


async def test_in_mid_run_a_sentence_is_offered_as_say(console, server):
    floor = threading.Event()
    server.respond = lambda seen: floor.wait() and None
    async with console(**ASKED) as me:
        try:
            await me.enter("DEBATE")
            await me.sees("Opening statements")
            await me.enter("They have paid a deposit.")
            await me.sees("Enter tells that to the committee.")
            await me.press("enter")
            await me.sees("The chair")
        finally:
            floor.set()
        await me.sees("Enter for SYNTHESIZE")
    assert len(votes_on(server, "paid a deposit")) == 3


def test_options_end_with_their_question_and_what_stays_is_listed(piped, server):
    first = [f"ATTACH {terms()}", "SET options=build | buy | wait", "SET effort=low", PUT, "RUN"]
    result = piped(*first, "CONVENE", "Should we move to Lisbon?", "yes", "RUN")
    assert "Options build | buy | wait" in listed(result, "Should we take")
    second = listed(result, "Should we move")
    assert "build" not in second
    assert all(
        it in second for it in ("quick", "openai/mock", "terms.md", "effort=low", "12 calls")
    )
    assert "build" not in server.requests[-2].prompt


@pytest.mark.parametrize(
    ("lines", "is_kept"),
    [
        (["SET options=a | b", "CONVENE", "PRESENT Last?"], True),
        (["SET options=a | b", "PRESENT First?", "PRESENT Last?"], False),
        (["PRESENT First?", "RUN", "SET options=a | b", "PRESENT Last?"], True),
        (["PRESENT Last?", "SET options=a | b", "RUN", "PRESENT"], True),
    ],
)
def test_a_ballot_belongs_to_one_question(piped, lines, is_kept):
    assert ("a | b" in piped(*lines).out.rpartition("The question")[2]) == is_kept


def test_new_clears_the_choices_and_keeps_the_cap(piped):
    chosen = ["SET effort=low", "PROTOCOL vote", "CALIBRATE maya paranoia 2", "BUDGET 50 calls"]
    started = ("--protocol", "quick", "--file", terms(), "--option", "a", "--option", "b")
    result = piped(*chosen, "PRESENT First?", "NEW", "RUN", "PRESENT Last?", options=started)
    assert "maya.paranoia=2" in listed(result, "First?")
    assert "Next: PRESENT a question" in result.out
    last = listed(result, "Last?")
    assert "Protocol quick Model openai/mock Settings at most 50 calls Cost" in last


async def test_what_the_next_run_will_use_is_always_in_view(console):
    write("office/lease.md", "The rent is due.")
    names = [write(f"a-rather-long-file-name-{n}.md", f"Text {n}.") for n in range(9)]
    async with console(**QUICK) as me:
        await me.sees("Next run: ", "quick", "mock", "about 12 calls")
        lines = ["SET workspace=office", "SET options=build | buy", "SET effort=high"]
        for line in (f"ATTACH {' '.join(map(str, names))}", *lines, "ATTACH"):
            await me.enter(line)
        strip = ("9 files: a-rather", "workspace office", "options build | buy", "effort=high")
        await me.until(lambda: all(it in me.screen.partition("Next run:")[2] for it in strip))
        await me.sees(" calls, cost unknown")
        await me.enter("NEW")
        await me.until(lambda: "office" not in me.screen.partition("Next run:")[2])


@pytest.mark.parametrize("mode", ["per-persona", "speed-of-light"])
def test_words_that_come_after_the_vote_are_offered_a_new_one(piped, server, mode):
    result = piped(f"MODE {mode}", PUT, "DEBATE", "SAY They went bankrupt.", "FORK vote")
    assert "Voting is over" in result.out and "Side by side" in result.out
    heard = [speaker(seen) for seen in server.requests if "went bankrupt" in seen.prompt]
    voters = [""] if mode == "speed-of-light" else ["Frankie", "Joe", "Maya"]
    assert sorted(heard) == sorted([*voters, "Clerk", "evaluator"])


def test_words_in_time_for_the_vote_are_not_called_late(piped):
    assert "Voting is over" not in piped(PUT, "SAY They paid.", "RUN").out


async def test_words_said_during_the_last_round_are_found_to_be_late(console, server):
    floor = threading.Event()
    server.respond = lambda seen: ("final vote" in seen.prompt and floor.wait() and None) or None
    async with console(**ASKED) as me:
        try:
            await me.enter("DEBATE")
            await me.sees("Final positions")
            await me.enter("SAY They went bankrupt.")
            await me.sees("The chair")
        finally:
            floor.set()
        await me.sees("Voting is over", "Enter takes a new vote")
        await me.press("enter")
        await me.until(lambda: len(votes_on(server, "went bankrupt")) == 3)


def test_after_the_verdict_a_fact_for_one_member_gets_a_new_vote(piped, server):
    result = piped(PUT, "RUN", "SAY @joe They went bankrupt.", "SAY Twice.", "FORK vote Thrice.")
    assert "Voting is over" in result.out
    assert votes_on(server, "went bankrupt") == ["Joe"]
    assert len(votes_on(server, "Twice.")) == len(votes_on(server, "Thrice.")) == 3


@pytest.mark.parametrize("protocol", ["delphi", "roberts-rules", "pool-facts", "adversaria"])
def test_other_protocols_offer_a_new_last_round(piped, server, protocol):
    lines = [PUT, "DEBATE", "SAY They went bankrupt.", "FORK vote"]
    assert "Voting is over" in piped(*lines, options=("--protocol", protocol)).out
    heard = {speaker(seen) for seen in server.requests if "went bankrupt" in seen.prompt}
    assert heard & {"Maya", "Member A", "Advocate", "Adversary"}


def test_the_debate_is_not_over_if_a_round_follows_the_synthesis(piped):
    lines = [PUT, "DEBATE", "SAY They went bankrupt."]
    assert "Voting is over" not in piped(*lines, options=("--protocol", "adversarial-proposal")).out


def test_the_longest_name_is_the_one_addressed(piped):
    cards = "members: [{card: maya, name: Mary}, {card: joe, name: Mary Ann}]"
    lines = [f"CONVENE {write('marys.yml', cards)}", PUT, "SAY @Mary Ann, it is 90k", "@mary Why?"]
    said = " ".join(piped(*lines, options=()).out.split())
    assert "to Mary Ann, in private it is 90k" in said and "The chair to Mary Why?" in said


def test_a_follow_up_takes_a_choice_that_only_the_followed_run_lacks(piped, server):
    piped(PUT, "RUN", "FORK model openai/dear", "MODEL openai/mock", "FOLLOW-UP And?", "RUN")
    assert {seen.model for seen in server.requests if "And?" in seen.prompt} == {"mock"}


def test_a_follow_up_leaves_out_what_was_dropped(piped):
    write("office/lease.md", "The rent is due.")
    chosen = [f"ATTACH {terms()}", "SET workspace=office", "SET effort=low", "SET rounds=as-needed"]
    dropped = ["ATTACH none", "SET workspace=", "SET effort=", "SET rounds="]
    result = piped(*chosen, PUT, "RUN", "FOLLOW-UP Kept?", *dropped, "FOLLOW-UP Gone?")
    for use in ("terms.md", "office", "effort=low", "rounds=as-needed"):
        assert use in listed(result, "Kept?") and use not in listed(result, "Gone?")


def test_a_follow_up_reads_a_file_again_if_it_is_attached_again(piped, server):
    piped(f"ATTACH {terms()}", PUT, "RUN")
    write("terms.md", "The fee has halved.")
    piped("OPEN last", "ATTACH terms.md", "CONVENE hiring", "FOLLOW-UP Now?", "DEBATE", options=())
    assert "The fee has halved." in server.requests[-1].prompt
    assert "36-month" not in server.requests[-1].prompt


def test_until_a_follow_up_starts_the_earlier_run_is_within_reach(piped, committee, server):
    result = piped(PUT, "RUN", "FOLLOW-UP And?", "@maya Why?", "MEMO", "EXPORT a.md", "Or else?")
    assert "The final vote" in server.requests[-1].prompt
    later = result.out.partition("From run")[2]
    assert all(it in later for it in ("Maya to the chair", "Decision:", "Wrote", "FOLLOW-UP asks"))
    assert len(committee("runs", "--json").json) == 1


async def test_enter_runs_the_correction_and_not_an_earlier_offer(console, project):
    async with console(**ASKED) as me:
        await me.enter("RUN")
        await me.sees("ACCEPTED")
        await me.enter("Is that all?")
        await me.enter("EXPROT decision.md")
        await me.sees("Enter runs EXPORT decision.md")
        await me.press("enter")
        await me.sees("Wrote decision.md")
    assert "Client X" in (project / "decision.md").read_text()


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("exprot a.md", "export"),
        ("SYA They paid.", "say"),
        ("AKS @maya Why?", "ask"),
        ("RNU", "run"),
    ],
)
def test_a_misspelt_command_is_named(piped, line, meant):
    assert f'Did you mean "{meant}"?' in piped(line).err


@pytest.mark.parametrize(
    "sentence",
    ["Ask for a refund?", "New office in Lisbon?", "OPEX or capex?", "Sources of growth", "Why?"],
)
def test_a_sentence_that_begins_like_a_command_is_still_a_sentence(piped, sentence):
    assert f"The question\n{sentence}\n" in piped(sentence, "yes").out


async def test_the_memo_has_the_whole_width_and_its_sources_are_one_key_away(console, server):
    supported = claim("The term has no exit.", quote="The term has no exit clause.")
    server.respond = grading({"claims": [supported]}, others=lambda _: {"recommendation": HONEST})
    async with console((120, 40), files=[terms()], **ASKED) as me:
        await me.enter("RUN")
        await me.sees("Verdict", "Do not sign.")
        assert me.app.transcript.outer_size.width == 120
        await me.press("f4")
        await me.sees("Sources", '"The term has no exit clause."')
        await me.press("escape")
        await me.enter("MEMO")
        await me.sees("s sources")
        await me.press("s")
        await me.sees("Given to the committee", "terms.md")
        await me.press("escape", "escape", "ctrl+b")
        await me.sees("Roster")
