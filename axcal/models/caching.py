"""Marking the end of a prompt's fixed part, for providers that cache only what is marked."""

import re
from typing import Any, Literal, TypeAlias

MarkStyle: TypeAlias = Literal["openai", "anthropic"]

_MARKS: dict[MarkStyle, dict[str, Any]] = {
    "openai": {"prompt_cache_breakpoint": {"mode": "explicit"}},
    "anthropic": {"cache_control": {"type": "ephemeral"}},
}
_FIRST_GPT = (5, 6)
"""Earlier ones cache any prefix by themselves, and refuse the mark."""


class PromptCache:
    """Which mark a model gets. `wanted` is the user's setting; None goes by the model's name.

    A deployment's name may not tell, so the name in its replies counts too. A gateway may not
    take the mark, so it is dropped if a marked request is refused before any has been answered.
    """

    def __init__(self, model: str, wanted: bool | None) -> None:
        self.style = None if wanted is False else _style_of(model) or ("openai" if wanted else None)
        self._settled = wanted is not None

    def marked(self, request: dict[str, Any]) -> dict[str, Any]:
        if self.style is None:
            return request
        first, *others = request["messages"]
        if first["role"] == "system":
            part = {"type": "text", "text": first["content"], **_MARKS[self.style]}
            request = request | {"messages": [first | {"content": [part]}, *others]}
        if self.style == "openai":  # Or each item is written to the cache too, at a higher price.
            return request | {"prompt_cache_options": {"mode": "explicit"}}
        return request

    def answered(self, model: str | None, marked: bool) -> None:
        self._settled |= marked
        if not self._settled and self.style is None:
            self.style = _style_of(model or "")

    def refused(self) -> None:
        if not self._settled:
            self.style, self._settled = None, True


def _style_of(model: str) -> MarkStyle | None:
    """>>> [_style_of(name) for name in ("gpt-5.5", "gpt-35-turbo", "azure/gpt-6-luna")]
    [None, None, 'openai']
    """
    if "claude" in model.lower():
        return "anthropic"
    gpt = re.search(r"(?i)\bgpt-(\d)(?:\.(\d+))?(?!\d)", model)
    return "openai" if gpt and (int(gpt[1]), int(gpt[2] or 0)) >= _FIRST_GPT else None
