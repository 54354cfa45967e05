"""Keeps a text box's keys in the order in which they were typed."""

from textual import events
from textual.widget import Widget


async def act_at_once(box: Widget, event: events.Key) -> None:
    """Runs the box's own binding. Left to the app, it would be overtaken by the next letters."""
    bound = None if event.is_printable else box.screen.active_bindings.get(event.key)
    if bound and bound.node is box and await box.app.run_action(bound.binding.action, box):
        event.stop().prevent_default()
