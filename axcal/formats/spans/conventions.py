"""What one span says, in OpenTelemetry's conventions for generative AI or in OpenInference's."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal

from axcal.core.errors import InputError
from axcal.formats.exports.records import Rating, decoded
from axcal.formats.spans.otlp import Span
from axcal.formats.tables.cells import Row, cell_text, first, listed
from axcal.formats.transcripts.parts import call, named, text

Kind = Literal["model", "tool", "check", "other"]
Scope = Literal["span", "trace", "session"]

CONVERSATION_KEYS = ("gen_ai.conversation.id", "session.id")
_OPERATIONS: dict[str, Kind] = {
    **dict.fromkeys(["chat", "generate_content", "text_completion"], "model"),
    "execute_tool": "tool",
}
_KIND = "openinference.span.kind"
_KINDS: dict[str, Kind] = {
    "LLM": "model",
    "TOOL": "tool",
    "EVALUATOR": "check",
    "GUARDRAIL": "check",
}
_SCOPES: tuple[Scope, ...] = ("span", "trace", "session")


@dataclass(slots=True, kw_only=True)
class SpanContent:
    """`asked` and `said` are messages in any shape, or a tool's arguments and result.

    A `check` is an evaluator or a guardrail. Each evaluation comes with what it is about.
    """

    kind: Kind = "other"
    asked: Any = None
    said: Any = None
    system: Any = None
    choices: int = 0
    tool: str = ""
    call_id: str | None = None
    tools: list[Row] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    evaluations: list[tuple[Scope, Rating]] = field(default_factory=list)


def read_span(span: Span) -> SpanContent:
    """A span of either convention may carry the other's evaluations."""
    if _KIND in span.attributes:
        facts = {key: value for key, value in span.attributes.items() if value != "__REDACTED__"}
        step = _read_openinference(facts, span)
        step.evaluations = [*_annotations(facts), *_genai_evaluations(span)]
    else:
        step = _read_genai(span)
        step.evaluations = [*_genai_evaluations(span), *_annotations(span.attributes)]
    return step


def _read_genai(span: Span) -> SpanContent:
    facts = dict(span.attributes)
    for name, event in span.events:
        if name == "gen_ai.client.inference.operation.details":
            facts = event | facts
    earlier_input, earlier_output = _earlier_forms(span)
    operation = facts.get("gen_ai.operation.name")
    has_messages = earlier_input or "gen_ai.input.messages" in facts
    step = SpanContent(kind=_OPERATIONS.get(operation or ("chat" if has_messages else ""), "other"))
    if step.kind == "tool":
        step.tool = facts.get("gen_ai.tool.name") or span.name.removeprefix("execute_tool ")
        step.call_id = facts.get("gen_ai.tool.call.id")
        step.asked = facts.get("gen_ai.tool.call.arguments")
        step.said = facts.get("gen_ai.tool.call.result")
        return step
    if "gen_ai.evaluation.name" in span.attributes and not has_messages:
        step.kind = "check"
    step.asked = _structured(facts.get("gen_ai.input.messages")) or earlier_input
    step.said = _structured(facts.get("gen_ai.output.messages")) or earlier_output
    reasons = facts.get("gen_ai.response.finish_reasons")
    step.choices = len(listed(_structured(reasons) if str(reasons)[:2] == '["' else reasons))
    prompt = facts.get("gen_ai.system_instructions")
    step.system = _structured(prompt) if str(prompt).startswith("[{") else prompt
    step.tools = listed(_structured(facts.get("gen_ai.tool.definitions")))
    documents = listed(_structured(facts.get("gen_ai.retrieval.documents")))
    step.documents = [d["content"] for d in documents if isinstance(d, dict) and d.get("content")]
    return step


def _earlier_forms(span: Span) -> tuple[list[Any], list[Any]]:
    """Before version 1.37, each message was an event. OpenLLMetry numbers them in attributes."""
    asked, said = (
        [_numbered(message, role) for message in _unflatten(span.attributes, key)]
        for key, role in (("gen_ai.prompt", "user"), ("gen_ai.completion", "assistant"))
    )
    for name, event in span.events:
        if name == "gen_ai.choice":
            said.append({"role": "assistant"} | (_structured(event.get("message")) or {}))
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            asked.append({"role": name.split(".")[1], "tool_call_id": event.get("id")} | event)
    asked, said = ([m for m in side if first(m, "content", "tool_calls")] for side in (asked, said))
    return asked, said


def _numbered(message: Row, role: str) -> Row:
    return {"role": role} | message | {"tool_calls": _unflatten(message, "tool_calls") or None}


def _genai_evaluations(span: Span) -> list[tuple[Scope, Rating]]:
    places = (span.attributes, *(event for _, event in span.events))
    return [("span", _evaluation(facts)) for facts in places if "gen_ai.evaluation.name" in facts]


def _evaluation(facts: Row) -> Rating:
    score, label = (facts.get(f"gen_ai.evaluation.score.{key}") for key in ("value", "label"))
    return Rating(
        criterion=cell_text(facts["gen_ai.evaluation.name"]),
        value="error" if facts.get("error.type") else label or score,
        score=score,
        reason=cell_text(first(facts, "gen_ai.evaluation.explanation", "error.type")),
    )


def _read_openinference(facts: Row, span: Span) -> SpanContent:
    kind = str(facts.get(_KIND)).upper()
    step = SpanContent(kind=_KINDS.get(kind, "other"))
    asked, said = facts.get("input.value"), facts.get("output.value")
    if step.kind == "tool":
        step.tool, step.asked, step.said = facts.get("tool.name") or span.name, asked, said
        step.call_id = first(facts, "tool.id", "tool_call.id")
    elif kind in ("LLM", "AGENT", "CHAIN"):
        # Past its limit on attributes, a span has lost some of the numbered ones.
        is_cut = span.dropped and asked is not None
        step.asked = (not is_cut and _messages(facts, "llm.input_messages")) or decoded(asked)
        step.said = _messages(facts, "llm.output_messages") or decoded(said)
    tools = _unflatten(facts, "llm.tools")
    step.tools = [_structured(t["tool.json_schema"]) for t in tools if "tool.json_schema" in t]
    documents = _unflatten(facts, "retrieval.documents")
    step.documents = [d["document.content"] for d in documents if d.get("document.content")]
    return step


def _messages(facts: Row, key: str) -> list[Row]:
    return [_message(m) for m in _unflatten(facts, key) if "message.role" in m]


def _message(message: Row) -> Row:
    parts = [text(message["message.content"])] if message.get("message.content") else []
    for part in _unflatten(message, "message.contents"):
        kind = part.get("message_content.type", "text")
        if kind == "text":
            parts.append(text(part.get("message_content.text")))
        elif kind != "tool_use":  # The calls follow.
            parts.append(named(kind, part.get("message_content.image.image.url")))
    for made in _unflatten(message, "message.tool_calls"):
        name, arguments = (made.get(f"tool_call.function.{key}") for key in ("name", "arguments"))
        parts.append(call(made.get("tool_call.id"), name, arguments))
    if name := message.get("message.function_call_name"):
        parts.append(call(None, name, message.get("message.function_call_arguments_json")))
    id = message.get("message.tool_call_id")
    role = "tool" if id and message["message.role"] == "user" else message["message.role"]
    return {"role": role, "content": parts or "", "tool_call_id": id}


def _annotations(facts: Row) -> Iterator[tuple[Scope, Rating]]:
    """OpenInference's feedback. Only that whose annotator is `HUMAN` is a person's label."""
    if not any("evaluations." in key or "annotations." in key for key in facts):
        return
    for scope, word in product(_SCOPES, ("evaluation", "annotation")):
        for found in _unflatten(facts, f"{scope}.{word}s".removeprefix("span.")):
            given = {key.removeprefix(f"{word}."): value for key, value in found.items()}
            by_person = given.get("annotator_kind") == "HUMAN"
            rating = Rating(
                criterion=cell_text(given["name"]),
                value=first(given, "label", "score"),
                by=cell_text(given.get("identifier")) if by_person else "",
                origin="human" if by_person else None,
                score=given.get("score"),
                reason=cell_text(given.get("explanation")),
            )
            yield scope, rating


def _unflatten(attributes: Row, prefix: str) -> list[Row]:
    """The objects that were spread over keys such as `PREFIX.0.role`, in order."""
    found: dict[int, Row] = {}
    for key, value in attributes.items():
        if key.startswith(prefix) and key[len(prefix) : len(prefix) + 1] == ".":
            index, _, rest = key[len(prefix) + 1 :].partition(".")
            if index.isdecimal():
                found.setdefault(int(index), {})[rest] = value
    return [found[index] for index in sorted(found)]


def _structured(value: Any) -> Any:
    """An attribute that may be JSON text."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise InputError(
            "an attribute is not whole JSON; raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"
        ) from None
