"""Every command: how it is typed, what it is for and what carries it out."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from rich.table import Table
from rich.text import Text

from moollm_committee.errors import InputError, suggest
from moollm_committee.tui.commands import (
    choosing,
    conversing,
    deliberating,
    next_run,
    records,
    tuning,
    verdict,
)
from moollm_committee.tui.commands.session import Session, Work


class Command(NamedTuple):
    name: str
    takes: str
    about: str
    handle: Callable[[Session, str], Awaitable[Work | None]]
    examples: tuple[str, ...] = ()
    waits: bool = False  # It cannot be given while the committee is at work.
    beside: bool = False  # Its work goes on beside the committee's.


class Quit(Exception):
    """The person is leaving."""


async def _help(session: Session, text: str) -> None:
    if text:
        if not (command := named(text)):
            raise unknown(text)
        usage = Text.assemble((command.name, "bold"), f" {command.takes}\n{command.about}")
        session.view.show(usage, *(Text(f"  {command.name} {it}") for it in command.examples))
        return
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    for section, commands in SECTIONS.items():
        table.add_row(Text.assemble((section, "bold underline")))
        for it in commands:
            table.add_row(Text.assemble((it.name, "bold"), (f" {it.takes}", "dim")), it.about)
        table.add_row()
    session.view.page("Commands", [table, "HELP and a command's name gives examples."])


async def _quit(session: Session, text: str) -> None:
    raise Quit


SECTIONS = {
    "Deliberate": [
        Command("CONVENE", "[committee]", "Seat a committee.", choosing.convene,
                ("", "hiring", "committees/mine.yml"), waits=True),
        Command("FORM-SMART", "[topic]", "Pick members to suit a topic.", tuning.form_smart,
                ("Moving to microservices", "Our pricing size=4 +maya -joe"), waits=True),
        Command("PRESENT", "question", "Put a question.", deliberating.present,
                ("Should we renew the lease?",), waits=True),
        Command("FOLLOW-UP", "question", "Put another, with this run's record.",
                conversing.follow_up, ("What if the rent rises by 8%?",), waits=True),
        Command("DEBATE", "", "Hold the rounds of debate.", deliberating.debate, waits=True),
        Command("SYNTHESIZE", "", "Write the committee's report.", deliberating.synthesize,
                waits=True),
        Command("EVALUATE", "", "Have the report graded.", deliberating.evaluate, waits=True),
        Command("RUN", "", "Go on until it passes or escalates.", deliberating.run_through,
                waits=True),
    ],
    "Chair": [
        Command("ASK", "@member question", "Get one member's answer now.", conversing.ask,
                ("@maya Why did you vote no?",), beside=True),
        Command("SAY", "[@member] text", "Add a fact for the rounds to come.", conversing.say,
                ("The client has paid a deposit.", "@vic What would convince you?")),
        Command("CALIBRATE", "[change]", "Turn a dial or, alone, tune by trials.", tuning.calibrate,
                ("maya paranoia 7", "Reduce Maya's paranoia from 9 to 7",
                 "Increase Frankie's risk tolerance", "Give Tammy more initiative", "")),
        Command("ANSWER", "[answer]", "Answer a checkpoint or an approval.", deliberating.answer,
                ("yes", "proceed=yes guidance=Keep it small"), waits=True),
        Command("STOP", "", "Interrupt. Nothing is lost.", deliberating.stop),
    ],
    "Set up": [
        Command("NEW", "", "Clear the files and choices.", next_run.new, waits=True),
        Command("MODEL", "[seat=]model", "Choose the model.", choosing.model,
                ("ollama_chat/llama3.3", "evaluator=work", "evaluator=",
                 "openai/mine http://localhost:8000/v1")),
        Command("PROTOCOL", "[name]", "Choose how they deliberate.", choosing.protocol, ("quick",)),
        Command("RUBRIC", "[name|none]", "Choose how it is graded.", choosing.rubric, ("none",)),
        Command("MODE", "[mode]", "One call a turn, or one for the debate.", choosing.mode,
                ("per-persona", "speed-of-light")),
        Command("SET", "[input=value]", "Set an input or an option.", choosing.set_input,
                ("options=lease | buy | wait", "effort=high", "plan=@plan.md", "plan=")),
        Command("ATTACH", "[path...]", "Attach files, folders or globs.", choosing.attach_files,
                ("contract.pdf notes/*.md", "none")),
        Command("BUDGET", "[cap]", "Cap a run's cost or calls.", choosing.budget,
                ("$2.50", "40 calls")),
        Command("EDIT", "[file]", "Edit a card, committee, rubric or protocol.", records.edit,
                ("maya", "committee default", "persona someone-new")),
        Command("SAVE", "[name]", "Save the dials, or the committee as a file.", tuning.save,
                ("", "pricing-panel")),
    ],
    "Look back": [
        Command("MEMO", "", "Read the verdict again.", verdict.memo),
        Command("SOURCES", "", "Show what the verdict rests on.", verdict.sources),
        Command("STATUS", "", "Show seats, votes, scores and arguments.", records.status),
        Command("INSPECT", "[member]", "Show what a speaker last saw.", records.inspect, ("maya",)),
        Command("OPEN", "[run]", "Browse earlier runs, to read or resume.", records.open_run,
                ("", "last"), waits=True),
        Command("FORK", "[what value]", "Run it again with a change, and compare.", records.fork,
                ("fact They paid late twice.", "fact @joe He has met the owner.", "card maya",
                 "vote They have now paid.", "rubric client-evaluation-rubric", "model work",
                 "from final_positions", ""),
                waits=True),
        Command("EXPORT", "[format|file]", "Write the record to a file.", records.export,
                ("", "html", "decision.html", "json private")),
        Command("HELP", "[command]", "List the commands.", _help, ("fork",)),
        Command("QUIT", "", "Leave. A run can be resumed.", _quit),
    ],
}  # fmt: skip
COMMANDS = {command.name: command for commands in SECTIONS.values() for command in commands}

_ALIASES = {"?": "HELP", "EXIT": "QUIT", "SYNTHESISE": "SYNTHESIZE", "RESUME": "RUN"}
_ALIASES |= {"FOLLOWUP": "FOLLOW-UP"}


def named(word: str) -> Command | None:
    name = word.upper().replace("_", "-").removeprefix("/")
    return COMMANDS.get(_ALIASES.get(name, name))


def unknown(word: str, meant: Command | None = None) -> InputError:
    nearest = suggest(meant.name.lower() if meant else word, map(str.lower, COMMANDS))
    remedy = nearest if nearest.endswith("?") else "HELP lists them."
    return InputError(f'There is no command "{word}".', remedy)
