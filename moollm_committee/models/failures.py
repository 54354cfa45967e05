"""What a provider's error means, and how to tell it to the user."""

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime

from moollm_committee.errors import ProviderError
from moollm_committee.models.backend import RetryableError
from moollm_committee.redaction import without_keys
from moollm_committee.text import one_line

TOO_LONG_REMEDY = "Attach fewer or smaller files, or choose a model with a larger window."

_TIMED_OUT = (408, 504, 524)  # A proxy gave up, and the model behind it may have gone on.
_PARSING_ERRORS = (json.JSONDecodeError, TypeError, LookupError, AttributeError)

# Statuses alone mislead: no credit is a 429 at OpenAI and a 400 at Anthropic, and a bad key is a
# 400 at Google.
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credit)|credit[_ ]balance|credits are depleted"
    r"|billing.hard.limit|spend(ing)?[_ ](limit|cap)|usage_limit_exceeded|api usage limits"
    r"|key limit exceeded|budget_exceeded"
)
# Google speaks of quota and billing in every 429, so only the limit that it names tells them apart.
_NO_QUOTA = re.compile(r"\blimit(:| of)? 0(?!\.?\d)")
_DAILY_QUOTA = re.compile(r"per[ _-]?day|\bdaily\b")
_BAD_KEY = re.compile(r"api[_ ]key[_ ](not valid|invalid|expired)|(incorrect|invalid) api key")
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown|not a valid) model|model not exist")
_TOO_LONG = re.compile(
    r"context[_ ](length|window|size|limit)|(prompt|input) is too long|input token count"
    r"|request too large"
)
# Such a complaint may name the window too.
_LIMIT_TOO_HIGH = re.compile(r"max_\w*tokens\W+must be (less|at most)")


def explain(model: str, error: BaseException, *keys: str | None) -> ProviderError:
    """Go by the server's own response, since litellm's wrappers lose its headers and status."""
    import httpx

    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, httpx.HTTPStatusError):
            response = cause.response
            body = response.text if response.is_closed else str(error)
            reason = _brief(without_keys(_reason(body) or response.reason_phrase, *keys))
            return classify(
                model, response.status_code, reason, body, retry_after(response.headers, body)
            )
    if lost := [cause for cause in causes if isinstance(cause, httpx.TransportError)]:
        reason = _brief(without_keys(str(lost[-1]) or type(lost[-1]).__name__, *keys))
        sent = not isinstance(lost[-1], httpx.ConnectError | httpx.ConnectTimeout)
        return RetryableError(
            f"The connection to {model} failed: {reason}", "no reply", billed=sent
        )
    reason = _brief(without_keys(str(error).partition("\nTraceback")[0], *keys))
    status = getattr(error, "status_code", None)
    failure = classify(model, status, reason)
    # With no error response, this is a reply that broke off or could not be read. For the second,
    # litellm makes up a status.
    is_retryable = isinstance(failure, RetryableError)
    is_malformed = any(isinstance(cause, _PARSING_ERRORS) for cause in causes)
    if (is_retryable and status in (None, 500)) or (is_malformed and status != 400):
        message = f"{model} gave no reply that could be read: {reason}"
        return RetryableError(message, "unreadable reply", "unreadable", billed=True)
    failure.billed = is_retryable
    return failure


def classify(
    model: str, status: int | None, reason: str, detail: str = "", retry_after: float | None = None
) -> ProviderError:
    """The error for a failed request. `detail` is searched along with `reason`, but not shown."""
    clues = f"{reason} {detail}".lower()
    message = f"{model} {f'answered {status}' if status else 'failed'}: {reason}"
    if remedy := _billing_remedy(status, clues, retry_after):
        return ProviderError(message, remedy, "refused")
    if status in (401, 403) or _BAD_KEY.search(clues):
        return ProviderError(message, "Check the key, and that it may use this model.", "refused")
    if status == 404 or _NO_MODEL.search(clues):
        return ProviderError(message, "Check the model's name and the API base.", "refused")
    if status == 413 or (_TOO_LONG.search(clues) and not _LIMIT_TOO_HIGH.search(clues)):
        return ProviderError(message, TOO_LONG_REMEDY, "too_long")
    if status is None or status in (408, 409, 429) or status >= 500:
        label = str(status or "no reply")
        return RetryableError(
            message,
            label,
            "throttled" if status == 429 else "down",
            retry_after=retry_after,
            billed=status in _TIMED_OUT,
        )
    return ProviderError(message, "Change the request, or choose another model.", "rejected")


def retry_after(headers: Mapping[str, str], body: str = "") -> float | None:
    """The wait that a response asks for, as seconds or a date. Google puts it in the body."""
    stated = re.search(r'"retryDelay":\s*"([\d.]+)s"', body)
    value = headers.get("retry-after", stated[1] if stated else "")
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
    return max(seconds, 0) if math.isfinite(seconds) else None


def _billing_remedy(status: int | None, clues: str, retry_after: float | None) -> str | None:
    """The remedy, if the account has run out of something that a short wait will not restore."""
    settings = "in the provider's billing settings, or choose another model."
    if status == 402 or _NO_CREDIT.search(clues):
        return f"Add credit or raise the spending limit {settings}"
    if status == 429 and _NO_QUOTA.search(clues):
        return f"Your plan has no quota for this model. Change the plan {settings}"
    # A rolling day frees up after the stated wait. Google's does not, whatever delay it names.
    is_rolling = retry_after is not None and "quotaid" not in clues
    if status == 429 and _DAILY_QUOTA.search(clues) and not is_rolling:
        return f"The day's quota is spent. Resume tomorrow, raise it {settings}"
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = []
    while error and error not in seen:
        seen.append(error)
        yield error
        error = error.__cause__ or error.__context__


def _reason(body: str) -> str:
    """The words in an error's body, however the provider nests them."""
    try:
        value = json.loads(body)
    except ValueError:
        return re.sub("<[^>]*>", " ", body).strip()  # A proxy's HTML page.
    while isinstance(value, dict) and (inner := value.get("error") or value.get("message")):
        value = inner
    return value if isinstance(value, str) else body


def _brief(text: str) -> str:
    return one_line(text)[:500]
