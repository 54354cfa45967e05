"""Keeps the strip above the prompt saying what the next run will use, and its likely cost."""

from contextlib import suppress
from pathlib import PurePath

from rich.text import Text

from moollm_committee.errors import CommitteeError
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.text import one_line
from moollm_committee.tui.commands.next_run import forecast, likely_cost, uses
from moollm_committee.tui.commands.session import Session
from moollm_committee.tui.widgets.sidebar import Lines

_LEADS = {"Follows": "follows ", "Workspace": "workspace ", "Options": "options "}
_STRIP_LINES = 3


class NextRunStrip:
    def __init__(self, session: Session, widget: Lines) -> None:
        self.session = session
        self.widget = widget
        self._cost = ""
        self._costed: object = None  # The plan that `_cost` is for.
        self._drawn: object = None

    def draw(self) -> None:
        session, width = self.session, self.widget.app.size.width - 2
        if session.preview is not self._costed:
            self._costed, self._cost = session.preview, ""
            self.widget.run_worker(self._estimate(), exclusive=True)
        sources = (id(self._costed), session.options, session.run, self._cost, width)
        if sources != self._drawn:
            self._drawn = sources
            self.widget.show(_lines(session, self._cost, width))

    async def _estimate(self) -> None:
        with suppress(CommitteeError):  # PRESENT says what is wrong.
            self._cost = likely_cost((await forecast(self.session))[1])


def _lines(session: Session, cost: str, width: int) -> list[Text]:
    """All that the next run will use. Where that is too long, its longest parts are cut short."""
    if not (plan := session.preview):
        return [Text("Next run: a file has a fault. PRESENT names it.", "yellow")]
    files = [*(it.name for it in plan.files), *map(str, session.changes.get("files", ()))]
    used = uses(session, plan, files)
    for label in used.keys() & {"Model", "Files"}:  # PRESENT lists them in full.
        used[label] = [name if "*" in name else PurePath(name).name or name for name in used[label]]
    parts = []
    for label, values in used.items():
        count = f"{len(values)} {label.lower().rstrip('s')}s: " * (len(values) > 2)
        said = (" | " if label == "Options" else ", ").join(values)
        style = "" if label in ("Committee", "Protocol", "Model") else "yellow"
        parts.append(literal(one_line((count or _LEADS.get(label, "")) + said), style))
    # A follow-up would take its choices from the run in hand.
    lead = Text("Next fresh run: " if session.run else "Next run: ", "dim")
    longest = max(width - lead.cell_len, 12)
    while True:
        for part in parts:
            part.truncate(longest, overflow="ellipsis")
        lines = _flowed(lead, [*parts, *[Text(cost)] * bool(cost)], width)
        if len(lines) <= _STRIP_LINES or longest <= 12:
            return lines
        longest -= 6


def _flowed(lead: Text, parts: list[Text], width: int) -> list[Text]:
    lines = [Text.assemble(lead, parts[0])]
    for part in parts[1:]:
        longer = Text.assemble(lines[-1], (" · ", "dim"), part)
        if longer.cell_len <= width:
            lines[-1] = longer
        else:
            lines.append(part)
    return lines
