"""What the gateway needs from each kind of model."""

import math
from abc import ABC, abstractmethod
from typing import Literal, Protocol

from msgspec import Struct

from moollm_committee.backends import backend_of
from moollm_committee.errors import ProviderError
from moollm_committee.messages import Profile, Reply, Request
from moollm_committee.models.prompt_cache import PromptCache
from moollm_committee.specs.config import Price

_REMEDIES = {
    "down": "Try again once the provider is reachable.",
    "throttled": "Try again later, or ask the provider for a higher rate limit.",
    "unreadable": "Check that the API base and the provider in the model's name suit the server.",
}


class Model(Struct, frozen=True):
    """What a name means, once any alias has been looked up."""

    id: str
    identity: str  # Equal for two spellings of one model.
    profile: str | None = None  # Small or capable, if an alias says so.
    alias: str | None = None
    window: int | None = None
    api_base: str | None = None
    api_key_env: str | None = None
    keyless: bool = False  # Its endpoint is one that the user paired with no key.
    folder: str | None = None  # Where an agent works.

    @property
    def kind(self) -> str:
        return backend_of(self.id).kind

    @property
    def small(self) -> bool:
        return self.profile == "small" if self.profile else self.kind == "embedded"

    @property
    def name(self) -> str:
        """The id without its `provider/`, `local/` or `codex/`."""
        return self.id.partition("/")[2]


class Observer(Protocol):
    """Follows one call. Its methods run on the event loop."""

    def sending(self, worst_cost: float) -> None:
        """A request is about to go out, after any queueing. Retries and probes count."""

    def settled(self, cost: float) -> None:
        """That request has ended, at this cost, with no reply for the caller."""

    def delta(self, text_so_far: str) -> None:
        """The reply up to now. A retry starts it again."""

    def status(self, text: str) -> None:
        """What the call is waiting for. The next status or delta replaces it."""

    def notice(self, text: str) -> None:
        """Something worth keeping. It is said once."""


class RetryableError(ProviderError):
    """A failure that waiting may cure.

    The provider is `down`, or the call was `throttled`, or what came back was `unreadable`.
    """

    def __init__(
        self,
        message: str,
        label: str,
        kind: Literal["down", "throttled", "unreadable"] = "down",
        *,
        retry_after: float | None = None,
        billed: bool = False,
    ) -> None:
        super().__init__(message, _REMEDIES[kind], "unavailable", billed=billed)
        self.label = label
        self.kind = kind
        self.retry_after = retry_after


class RequestAdapted(Exception):
    """The model rejected the request's form, and the backend now has another to try."""


class Backend(ABC):
    """One model. It makes single requests, and leaves retries and budgets to the gateway."""

    def __init__(self, model: Model, price: Price | None) -> None:
        self.model = model
        self.price = price
        self.profile = Profile(small=model.small, window=model.window)
        self.provider = model.id.partition("/")[0]  # Models of one provider share its limits.
        self.cache = PromptCache()
        self.too_long = math.inf  # The fewest tokens, of prompt and limit, that it has refused.

    @abstractmethod
    def check(self) -> None:
        """Raise InputError unless the model can be called. This may block."""

    async def prepare(self, observer: Observer) -> None:  # noqa: B027 (most have nothing to do)
        """Do whatever must come before a request, such as a download."""

    @abstractmethod
    async def send(self, request: Request, observer: Observer, stream: bool) -> Reply: ...

    async def aclose(self) -> None:  # noqa: B027
        """Release connections."""

    def output_limit(self, max_tokens: int) -> int:
        """What is allowed to a request that asks for so many."""
        return max_tokens

    def worst_cost(self, input_tokens: int, max_tokens: int) -> float:
        """The most that a request of this size could cost, or 0.0 if the price is unknown."""
        dearest = max(self.profile.caching.write, 1) if self.profile.caching else 1
        return self.cost(input_tokens * dearest, self.output_limit(max_tokens)) or 0.0

    def check_cappable(self) -> None:  # noqa: B027
        """Raise ProviderError if the next request would go out with no limit on its reply."""

    def cost(self, input_tokens: float, output_tokens: int) -> float | None:
        if self.price is None:
            return None
        return (input_tokens * self.price.input + output_tokens * self.price.output) / 1e6
