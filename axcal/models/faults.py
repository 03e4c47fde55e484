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
_OVER_THE_RATE = re.compile(r"(?i)too (large|big|long)|reduce (your|the) (message|prompt|input)")


class RefusalError(RunStoppedError):
    """A server turned a request down, maybe for the item in it. The scheduler finds out.

    `reason` is for the item's error verdict. It is `specific` when the server blames the text
    (too long, or filtered), and `retried` when it stands for a transient fault that never passed.
    """

    def __init__(
        self, message: str, reason: str = "", specific: bool = False, retried: bool = False
    ):
        super().__init__(message)
        self.reason = reason
        self.specific = specific
        self.retried = retried


class TransientError(Exception):
    """A fault that is nobody's verdict and may pass: the scheduler retries the call.

    `throttled` (a 429) makes all calls to that service wait. If it never passes it stops the run,
    unless it has a `refusal`: the reason of the `RefusalError` that it then becomes.
    """

    def __init__(
        self,
        cause: str,
        retry_after: float | None = None,
        throttled: bool = False,
        refusal: str | None = None,
    ):
        super().__init__(cause)
        self.retry_after = retry_after
        self.throttled = throttled
        self.refusal = refusal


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
    cause = _cause_in_the_item(status, body)
    reason = f"{cause}: {words}" if cause else f"refused by the server ({status}): {words}"
    check_key = f"{said}\nCheck the key or sign-in, and its access to this model."
    spent = f"{said}\nThe quota is spent; add credit or raise the limit."
    check_name = f"{said}\nCheck the model's name and the server's address."
    if _QUOTA.search(body) and not cause:
        return RunStoppedError(spent)
    if status == 401:
        return RunStoppedError(check_key)
    if status in (405, 501) or 200 < status < 400 or error.get("code") == "model_not_found":
        return RunStoppedError(check_name)
    if status in (200, 429) and not cause:
        return TransientError(said, _retry_after(headers), status == 429, refusal=reason)
    if status in (408, 409) or (status >= 500 and not cause):
        return TransientError(said, _retry_after(headers))
    # A router gives even these for one prompt that is too long for the credit or the providers.
    advice = {402: spent, 403: check_key, 404: check_name}
    return RefusalError(advice.get(status, said), reason, specific=bool(cause))


def _cause_in_the_item(status: int, body: str) -> str | None:
    if status == 429:
        limit, asked = (
            re.search(rf"(?i){w}:? (\d[\d,]{{0,12}})", body) for w in ("limit", "requested")
        )
        over = limit and asked and int(asked[1].replace(",", "")) > int(limit[1].replace(",", ""))
        return "too long for the rate limit" if over or _OVER_THE_RATE.search(body) else None
    if status == 413 or (status <= 500 and _TOO_LONG.search(body)):
        return "too long for the model"
    if status < 500 and _FILTERED.search(body):
        return "blocked by the provider's content filter"
    return None


def _error_in(body: str) -> dict[str, Any]:
    with suppress(ValueError, AttributeError, RecursionError):
        data = json.loads(body)
        data = data[0] if isinstance(data, list) and data else data
        error = data.get("error") or data.get("detail") or data
        return error if isinstance(error, dict) else {"message": error}
    return {}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    with suppress(ValueError):
        date = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0.0, date.timestamp() - time.time())
    return None
