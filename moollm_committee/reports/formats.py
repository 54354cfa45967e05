"""A run in each format that it can be shown or saved in. A format's libraries load on first use."""

import json

from moollm_committee.errors import InputError, suggest
from moollm_committee.journal.outcome import Json, Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.reports.disclosure import disclose, shareable
from moollm_committee.reports.document import compose
from moollm_committee.reports.summary import with_transcript

SUFFIXES = {"text": ".txt", "markdown": ".md", "html": ".html", "json": ".json", "yaml": ".yml"}
SUFFIXES |= {"sarif": ".sarif"}
FORMATS = tuple(SUFFIXES)


def render(state: RunState, outcome: Outcome, format: str, private: bool = False) -> str:
    """Private knowledge is withheld, unless `private`. JSON and YAML are the outcome alone."""

    def data() -> Json:
        return outcome.to_json() if private else shareable(state, outcome)

    match format:
        case "json":
            return json.dumps(data(), indent=2) + "\n"
        case "yaml":
            import yaml

            return yaml.safe_dump(data(), sort_keys=False, allow_unicode=True)
        case "sarif":
            from moollm_committee.reports.sarif import log

            return json.dumps(log(disclose(state, outcome, private)), indent=2) + "\n"
        case "text":
            from moollm_committee.reports.writers import terminal

            return terminal.write(with_transcript(disclose(state, outcome, private)))
        case "markdown":
            from moollm_committee.reports.writers.markdown import write
        case "html":
            from moollm_committee.reports.writers.html import write
        case _:
            raise InputError(f'There is no format "{format}".', suggest(format, FORMATS))
    return write(compose(disclose(state, outcome, private)))
