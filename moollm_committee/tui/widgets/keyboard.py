"""What a text box needs to keep up with a typist while the event loop is busy."""

from textual import events
from textual.widget import Widget


class Typed(Widget):
    """It goes after Input or TextArea among a class's bases, since the first gives the styles."""

    _has_unpainted_key = False

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self._has_unpainted_key = True
            if await self._run_own_binding(event):
                return
        await super().on_event(event)

    def on_idle(self) -> None:
        """Brings the next frame forward. It is several turns of the loop away, behind streams."""
        if self._has_unpainted_key and self.has_focus and not self._layout_required:
            self.screen._dirty_widgets.add(self)
            self.screen._on_timer_update()
        self._has_unpainted_key = False

    async def _run_own_binding(self, key: events.Key) -> bool:
        """Left to the app, Enter would be overtaken by the letters typed after it."""
        bound = None if key.is_printable else self.screen.active_bindings.get(key.key)
        if bound is None or bound.node is not self:
            return False
        return await self.app.run_action(bound.binding.action, self)
