"""Reading a chat completion: its text, what it cost, and whether it is whole."""

import re
from collections.abc import Mapping
from typing import Any

from axcal.core.text import shorten
from axcal.models.base import Prompt, Reply, Token, Usage, estimate_tokens, fewest_tokens
from axcal.models.faults import TransientError

_FINISHED = re.compile(r"stop|eos|end|complete|finish|success|normal|tool|function|^$")
_ABORTED = re.compile(r"abort|error(?!_toxic)|insufficient|cancel|time_?out|interrupt|incomplete")
_OUT_OF_TOKENS = re.compile(r"length|max_.*tokens|context_window")
_FILTERED = re.compile(r"filter|safety|refusal|recitation|sensitive|block|prohibit|guardrail|toxic")
_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")
_SMALLEST_WINDOW = 1023


def read_completion(prompt: Prompt, body: Any) -> Reply | None:
    """None for a body that is no chat completion. An aborted reply is a `TransientError`."""
    try:
        choice = body["choices"][0]
        # Some filters leave a finish reason and no message.
        message = (
            (choice.get("message") or {}) if choice.get("finish_reason") else choice["message"]
        )
        text = message.get("content") or ""
        if not isinstance(text, str):
            text = "".join(p["text"] for p in text if p["type"] == "text" and not p.get("thought"))
        usage = read_usage(body.get("usage"))
        problem = _unusable(_finish_reasons(choice), message, text)
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        return None
    return Reply(
        text=text,
        problem=problem or (_cut_prompt(prompt, usage.input) if usage else None),
        model=str(body["model"]) if body.get("model") else None,
        usage=usage,
        logprobs=_tokens(choice) if prompt.logprobs else (),
    )


def read_usage(counts: Mapping[str, Any] | None) -> Usage | None:
    """A `usage` object. Tokens that only the total shows are thinking, which is billed as output.

    >>> read_usage({"prompt_tokens": 300, "completion_tokens": 30, "total_tokens": 2330}).output
    2030
    """
    if not counts or counts.get("prompt_tokens") is None:
        return None
    known = {**counts, **(counts.get("prompt_tokens_details") or {})}

    def count(*names: str) -> int:
        return max(0, *(int(known.get(name) or 0) for name in names))

    cached = count("cached_tokens", "cache_read_input_tokens", "prompt_cache_hit_tokens")
    written = count("cache_write_tokens", "cache_creation_tokens", "cache_creation_input_tokens")
    prompt = count("prompt_tokens")
    if cached + written > prompt:  # Some servers count the cache apart from the prompt.
        prompt += cached + written
    output = max(count("completion_tokens"), count("total_tokens") - prompt)
    return Usage(prompt, output, cached, written)


def _finish_reasons(choice: Mapping[str, Any]) -> list[str]:
    """The provider's own reason first: litellm and gateways turn unknown ones into `stop`."""
    holders = (choice.get("provider_specific_fields") or {}, choice)
    reasons = [*(h.get("native_finish_reason") for h in holders), choice.get("finish_reason")]
    return [str(reason).lower() for reason in reasons if reason] or [""]


def _unusable(reasons: list[str], message: Mapping[str, Any], text: str) -> str | None:
    if refusal := message.get("refusal"):
        return f"the model refused: {shorten(str(refusal), 300)}"
    if any(map(_OUT_OF_TOKENS.search, reasons)):
        return (
            "the reply was cut off at the token limit (finish_reason: length); "
            "raise `params.max_completion_tokens`, or `params.max_tokens` on a local server"
        )
    if any(map(_FILTERED.search, reasons)):
        return "the reply was blocked by the provider's content filter"
    unfinished = not text.strip() or text.count("{") > text.count("}")
    if any(map(_ABORTED.search, reasons)) or (unfinished and not _FINISHED.search(reasons[0])):
        raise TransientError(f"the reply was aborted (finish_reason: {shorten(reasons[0])!r})")
    if text.strip():
        return None
    # An answer in that field looks just like a draft, so it is never read.
    if field := next((name for name in _REASONING_FIELDS if message.get(name)), None):
        return (
            f"the reply is empty: any answer came in the reasoning field (`{field}`), which is "
            "never read; fix the server's reasoning parser, or set `structured_output: false`"
        )
    return "the reply is empty"


def _cut_prompt(prompt: Prompt, counted: int) -> str | None:
    """Notice a server that cuts a prompt to its context window and answers all the same.

    The sign is a count below what any tokenizer would give. It has to be far below, unless it is
    also what a cut leaves: a whole window, or half of one plus 2. Other counts that are smaller
    than any window come from servers that do not count properly.
    """
    half_window = counted > 250 and 2 in (counted % 256, counted % 250)
    if counted < _SMALLEST_WINDOW and not half_window:
        return None
    text = prompt.system + prompt.user
    expected = estimate_tokens(text)
    whole_window = counted > 2000 and 1 in (counted.bit_count(), (counted + 1).bit_count())
    if expected <= 1.1 * counted or (fewest := fewest_tokens(text)) <= counted:
        return None
    if half_window or whole_window or expected > 1.4 * counted or len(text.split()) > counted:
        return (
            f"too long: the server read {counted:,} tokens of about {max(expected, fewest):,}; "
            "give it a larger context window"
        )
    return None


def _tokens(choice: Mapping[str, Any]) -> tuple[Token, ...]:
    def top(token: Mapping[str, Any]) -> dict[str, float]:
        likeliest_last = reversed(token.get("top_logprobs") or [])
        return {str(other["token"]): float(other["logprob"]) for other in likeliest_last}

    try:
        given = choice["logprobs"]["content"]
        return tuple(Token(str(t["token"]), float(t["logprob"]), top(t)) for t in given)
    except (LookupError, TypeError, ValueError, AttributeError):
        return ()
