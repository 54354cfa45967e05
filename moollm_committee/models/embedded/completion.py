"""One reply from llama.cpp, as a run of completions that each go on from the last one's cache."""

import json
import logging
import math
import urllib.request
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from moollm_committee.errors import ProviderError
from moollm_committee.messages import Message, Reply, Request, Text, Usage
from moollm_committee.models.backend import Backend, Model
from moollm_committee.models.chat_format import chat_messages, strict
from moollm_committee.models.embedded.blanks import BlankFiller, LoneQuestion, lone_questions
from moollm_committee.models.embedded.threads import Abandoned, ThreadObserver
from moollm_committee.models.failures import TOO_LONG_REMEDY

TEMPERATURE = 0.5  # At the usual 0.8, a small model wanders.

log = logging.getLogger(__name__)


def odds_for_yes(model: Model, question: LoneQuestion) -> float:
    """How many times as likely as no a yes must be.

    Asked about the material, most small models lean towards yes, and SmolLM3 far towards no.
    """
    if question.apart:
        return 1
    return 0.1 if "smollm3" in model.identity.lower() else 3


class _CutOff(Exception):
    """The reply has reached its limit, or the end of the window."""

    def __init__(self, text: str) -> None:
        self.text = text


class Completion:
    def __init__(
        self, backend: Backend, server: Any, key: str, request: Request, observer: ThreadObserver
    ) -> None:
        self._backend = backend
        self._server = server
        self._key = key
        self._request = request
        self._observer = observer
        self._prompt = self._templated(request.messages)
        self._read = self._cached = self._written = 0  # Of the prompt, and of the reply to it.

    def reply(self) -> Reply:
        schema = self._request.schema
        if self._backend.profile.schemas == "native":
            try:
                text, cut_off = self._continue("", json_schema=strict(schema)), False
            except _CutOff as stopped:
                text, cut_off = stopped.text, True
            return Reply(text, self._usage(self._read, self._written, self._cached), cut_off)
        asides = {question: self._ask(question) for question in lone_questions(schema)}
        answers = {question: yes for question, (yes, _) in asides.items()}
        sections = [part.text for part in self._request.parts if isinstance(part, Text)]
        filler, cut_off = BlankFiller(self._fill, sections, answers), True
        with suppress(_CutOff):
            filler.write(schema)
            cut_off = False
        self._observer.delta(filler.text)
        own = self._usage(self._read, self._written, self._cached)
        return Reply(filler.text, sum((usage for _, usage in asides.values()), own), cut_off)

    def _ask(self, question: LoneQuestion) -> tuple[bool, Usage]:
        prompt = self._templated(self._messages_for(question))
        stream = self._complete(prompt, None, n_predict=1, n_probs=20, temperature=0)
        chance: defaultdict[str, float] = defaultdict(float)
        for token in stream.first_tokens:
            chance[token["token"].strip().lower()] += math.exp(token["logprob"])
        usage = self._usage(stream.prompt_tokens, 1, stream.timings["cache_n"])
        odds = odds_for_yes(self._backend.model, question)
        return chance["yes"] > odds * chance["no"], usage

    def _messages_for(self, question: LoneQuestion) -> list[Message]:
        """`question` in the task's place, after the shared material, or else with nothing."""
        if question.apart:
            return [Message("user", (Text(question.text),))]
        *earlier, last = self._request.messages
        material = (part for part in last.parts if isinstance(part, Text) and part.shared)
        return [*earlier, replace(last, parts=(*material, Text(question.text)))]

    def _fill(self, text: str, grammar: str) -> str:
        return self._continue(text, grammar=grammar, temperature=TEMPERATURE)

    def _continue(self, text: str, **options: object) -> str:
        """What the model writes after `text`, which is the reply so far."""
        settings = self._request.settings
        if settings.temperature is not None:
            options["temperature"] = settings.temperature
        options["seed"] = (settings.seed + len(text)) % 2**31
        limit = {"n_predict": max(settings.max_tokens - self._written, 1)}
        stream = self._complete(self._prompt + text, text, **options | settings.params | limit)
        if not self._read:
            self._read, self._cached = stream.prompt_tokens, stream.timings["cache_n"]
        self._written = stream.prompt_tokens + stream.timings["predicted_n"] - self._read
        if stream.last["choices"][0]["finish_reason"] == "length":
            raise _CutOff(text + stream.text)
        return stream.text

    def _complete(self, prompt: str, shown_after: str | None, **options: object) -> "_Stream":
        body = {"prompt": prompt, "stream": True, "return_progress": not self._read}
        stream = _Stream(self._observer, shown_after)
        failure = self._server.handle_completions(body | options, stream.take)
        if stream.abandoned:
            raise stream.abandoned
        if error := stream.last.get("error") or (failure or {}).get("error"):
            raise self._explain(error)
        log.debug("%s", stream.timings, extra={"timings": stream.timings})
        return stream

    def _usage(self, read: int, written: int, cached: int) -> Usage:
        return Usage(read, written, cached, self._backend.cost(read, written))

    def _explain(self, error: dict[str, Any]) -> Exception:
        model = self._backend.model.id
        if "n_prompt_tokens" not in error:
            message = f"{model} failed: {error.get('message')}"
            return ProviderError(message, "Choose another model.", "rejected")
        if self._read:
            return _CutOff("")
        return ProviderError(
            f"The prompt has {error['n_prompt_tokens']:,} tokens, and the window of "
            f"{model} holds {error['n_ctx']:,}.",
            TOO_LONG_REMEDY,
            "too_long",
        )

    def _templated(self, messages: Iterable[Message]) -> str:
        """The prompt in the model's own chat format, which llama.cpp gives only over its port."""
        chat = list(chat_messages(messages))
        body = {"messages": chat, "chat_template_kwargs": {"enable_thinking": False}}
        asked = urllib.request.Request(
            f"{self._server.listening_address}/apply-template",
            json.dumps(body).encode(),
            {"Authorization": f"Bearer {self._key}"},
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked) as answer:
                return str(json.load(answer)["prompt"])
        except OSError as error:
            message = f"The chat template of {self._request.model} cannot be applied: {error}."
            raise ProviderError(message, "Choose another model.", "rejected") from error


class _Stream:
    """Gathers one completion. It is shown as it comes, after `begun`, unless that is None."""

    def __init__(self, observer: ThreadObserver, begun: str | None) -> None:
        self.text = ""
        self.first_tokens: list[dict[str, Any]] = []  # The likeliest, if they were asked for.
        self.last: dict[str, Any] = {}
        self.abandoned: Abandoned | None = None
        self._observer = observer
        self._begun = begun

    @property
    def timings(self) -> dict[str, Any]:
        return dict(self.last["timings"])

    @property
    def prompt_tokens(self) -> int:
        return int(self.timings["cache_n"] + self.timings["prompt_n"])

    def take(self, chunks: dict[str, Any] | list[dict[str, Any]]) -> bool:
        """True tells llama.cpp to stop."""
        try:
            for chunk in chunks if isinstance(chunks, list) else [chunks]:
                self.last = chunk
                if progress := chunk.get("prompt_progress"):
                    share = progress["processed"] / progress["total"]
                    self._observer.status(f"reading the prompt {share:.0%}")
                else:
                    for choice in chunk.get("choices", ()):
                        self._add(choice)
        except Abandoned as abandoned:
            self.abandoned = abandoned
        return bool(self.abandoned)

    def _add(self, choice: dict[str, Any]) -> None:
        if choice.get("logprobs") and not self.first_tokens:
            self.first_tokens = choice["logprobs"]["content"][0]["top_logprobs"]
        self.text += choice["text"]
        if choice["text"] and self._begun is not None:
            self._observer.delta(self._begun + self.text)
