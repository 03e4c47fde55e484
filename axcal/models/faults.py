"""Whose fault a failed request is: the moment's, the set-up's, or maybe the item's.

A server's words only speed up the decision. The dispatcher makes it, by behaviour.
"""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from axcal.core.errors import RunStoppedError
from axcal.core.text import inert, shorten
from axcal.models.keys import scrub

_QUOTA = re.compile(
    r"insufficient_quota|credit_balance|credit balance is too low|billing_not_active"
    r"|(usage|spend)_limit_exceeded"
)
_TOO_LONG = re.compile(
    r"(?i)context_length_exceeded|exceed_context_size|string_above_max_length|ContextWindowExceeded"
    r"|maximum (context|model) length|(prompt|input) is too long|exceeds .{0,30}context"
)
_FILTERED = re.compile(
    r"(?i)content_filter|content_?policy_?violation|ResponsibleAI|invalid_prompt"
    r"|flagged|moderation|data_inspection_failed"
)
_FOR_NOW = re.compile(
    r"(?i)overload|capacity|throttl|rate.?limit|temporar|unavailable|\b(later|busy)\b"
    r"|too many requests|per.(second|minute)"
)
_TOKENS = r":? ([1-9][\d,]{0,12})(?!\w|[.,]\d| req)"  # Not 30k, 1.5M or 60 requests.
_CROWDED = re.compile(
    r"(?i)context (size|window) .{0,12}exceeded|KV.?cache|out of memory|concurrent"
)
_WAIT_IN_THE_BODY = re.compile(r"retry_?Delay\W{1,12}(\d{1,9}(?:\.\d+)?)s", re.IGNORECASE)

REFUSING = (400, 402, 403, 404, 413, 422, 451)
"""The statuses that can be about what a request holds. No other says anything of an item."""


class RefusalError(RunStoppedError):
    """A server turned a request down, maybe for the item in it. The scheduler finds out.

    Args:
        reason: For the item's error verdict.
        specific: The server blames the text, as too long or filtered.
        retried: It stands for a transient fault that never passed.
        outage: The server only failed. The item's error is then not stored.
    """

    def __init__(
        self,
        message: str,
        reason: str = "",
        specific: bool = False,
        retried: bool = False,
        outage: bool = False,
    ):
        super().__init__(message)
        self.reason = reason
        self.specific = specific
        self.retried = retried
        self.outage = outage


class TransientError(Exception):
    """A fault that is nobody's verdict and may pass: the scheduler retries the call.

    Args:
        retry_after: The seconds that the server asked to wait.
        throttled: A 429, which makes all calls to that service wait.
        refusal: If the fault never passes, it is a refusal with this reason; else an outage.
        crowded: The server ran out of something that the calls in flight share.
        timed_out: No reply came in time, though one may be billed.
    """

    def __init__(
        self,
        cause: str,
        retry_after: float | None = None,
        throttled: bool = False,
        refusal: str | None = None,
        crowded: bool = False,
        timed_out: bool = False,
    ):
        super().__init__(cause)
        self.retry_after = retry_after
        self.throttled = throttled
        self.refusal = refusal
        self.crowded = crowded
        self.timed_out = timed_out


def fault(
    status: int, body: str, headers: Mapping[str, str], *, who: str, key: str = ""
) -> TransientError | RunStoppedError:
    """The exception for an error from `who`, in the server's words with `key` taken out.

    An error that comes with a successful status is taken by the code in its body.
    """
    error = _error_in(body)
    if status == 200 and re.fullmatch(r"[45]\d\d", str(error.get("code"))):
        status = int(error["code"])
    words = shorten(inert(scrub(str(error.get("message") or body), key)), 400)
    said = f"{who} answered {status}: {words or '(no reason given)'}"
    wait = _stated_wait(headers, body)
    cause = _cause_in_the_item(status, body, wait)
    check_key = f"{said}\nCheck the key or sign-in, and its access to this model."
    spent = f"{said}\nThe quota is spent; add credit or raise the limit."
    check_name = f"{said}\nCheck the model's name and the server's address."
    if _QUOTA.search(body) and not cause:
        return RunStoppedError(spent)
    if status == 401:
        return RunStoppedError(check_key)
    if status in (405, 501) or 200 < status < 400 or error.get("code") == "model_not_found":
        return RunStoppedError(check_name)
    reason = f"{cause or f'refused by the server ({status})'}: {words}"
    crowded = bool(_CROWDED.search(words))
    for_now = wait is not None or crowded or _FOR_NOW.search(str(error or words))
    if cause or (status in REFUSING and not for_now):
        # A router gives even these for one prompt that is too long for the credit or the providers.
        advice = {402: spent, 403: check_key, 404: check_name}
        return RefusalError(advice.get(status, said), reason, specific=bool(cause))
    refusal = reason if status in (200, 429) else None
    return TransientError(said, wait, throttled=status == 429, refusal=refusal, crowded=crowded)


def is_over_the_rate(words: str) -> bool:
    """Whether a 429's own figures show that this one request is larger than the limit.

    Advice to shorten the prompt shows nothing: it is part of some providers' ordinary message.
    """
    limit, asked = (re.search(f"(?i){word}{_TOKENS}", words) for word in ("limit", "requested"))
    return bool(limit and asked and int(asked[1].replace(",", "")) > int(limit[1].replace(",", "")))


def _cause_in_the_item(status: int, body: str, wait: float | None) -> str | None:
    if status == 429:
        return "too long for the rate limit" if wait is None and is_over_the_rate(body) else None
    if status == 413 and wait is not None and not is_over_the_rate(body):
        return None
    if status == 413 or (status in (200, 500, *REFUSING) and _TOO_LONG.search(body)):
        return "too long for the model"
    if status in (200, *REFUSING) and _FILTERED.search(body):
        return "blocked by the provider's content filter"
    return None


def _error_in(body: str) -> dict[str, Any]:
    with suppress(ValueError, AttributeError, RecursionError):
        data = json.loads(body)
        data = data[0] if isinstance(data, list) and data else data
        error = data.get("error") or data.get("detail") or data
        if isinstance(error, dict) and isinstance(error.get("message"), dict):
            return _error_in(json.dumps(error["message"]))  # Another service's, passed on whole.
        return error if isinstance(error, dict) else {"message": error}
    return {}


def _stated_wait(headers: Mapping[str, str], body: str) -> float | None:
    from email.utils import parsedate_to_datetime

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    with suppress(ValueError):
        date = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0.0, date.timestamp() - time.time())
    delay = _WAIT_IN_THE_BODY.search(re.sub(r"\\+n?", "", body))  # litellm escapes the body.
    return float(delay[1]) if delay else None
