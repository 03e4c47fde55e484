"""OpenInference's conventions, which spread each list over numbered attributes."""

from collections.abc import Iterator

from axcal.formats.exports.records import Mark, decoded
from axcal.formats.spans.otlp import Span, unflatten
from axcal.formats.spans.steps import Kind, Scope, Step, structured
from axcal.formats.tables.cells import Row, cell_text
from axcal.formats.transcripts.shape import call, first, named, text

CONVERSATION = "session.id"
KIND = "openinference.span.kind"
_KINDS: dict[str, Kind] = {
    "LLM": "model",
    "TOOL": "tool",
    "EVALUATOR": "check",
    "GUARDRAIL": "check",
}
_SCOPES: tuple[Scope, ...] = ("span", "trace", "session")


def read_step(span: Span) -> Step:
    facts = {key: value for key, value in span.attributes.items() if value != "__REDACTED__"}
    kind = str(facts.get(KIND)).upper()
    step = Step(kind=_KINDS.get(kind, "other"), evaluations=list(evaluations(facts)))
    asked, said = facts.get("input.value"), facts.get("output.value")
    if step.kind == "tool":
        step.tool, step.asked, step.said = facts.get("tool.name") or span.name, asked, said
        step.call_id = first(facts, "tool.id", "tool_call.id")
    elif kind in ("LLM", "AGENT", "CHAIN"):
        # Cutoffs its limit on attributes, a span has lost some of the numbered ones.
        is_cut = span.dropped and asked is not None
        step.asked = (not is_cut and _messages(facts, "llm.input_messages")) or decoded(asked)
        step.said = _messages(facts, "llm.output_messages") or decoded(said)
    step.tools = [
        structured(t["tool.json_schema"])
        for t in unflatten(facts, "llm.tools")
        if "tool.json_schema" in t
    ]
    documents = unflatten(facts, "retrieval.documents")
    step.documents = [d["document.content"] for d in documents if d.get("document.content")]
    return step


def _messages(facts: Row, key: str) -> list[Row]:
    return [_message(m) for m in unflatten(facts, key) if "message.role" in m]


def _message(message: Row) -> Row:
    parts = [text(message["message.content"])] if message.get("message.content") else []
    for part in unflatten(message, "message.contents"):
        kind = part.get("message_content.type", "text")
        if kind == "text":
            parts.append(text(part.get("message_content.text")))
        elif kind != "tool_use":  # The calls follow.
            parts.append(named(kind))
    for made in unflatten(message, "message.tool_calls"):
        name, arguments = (made.get(f"tool_call.function.{key}") for key in ("name", "arguments"))
        parts.append(call(made.get("tool_call.id"), name, arguments))
    if name := message.get("message.function_call_name"):
        parts.append(call(None, name, message.get("message.function_call_arguments_json")))
    id = message.get("message.tool_call_id")
    role = "tool" if id and message["message.role"] == "user" else message["message.role"]
    return {"role": role, "content": parts or "", "tool_call_id": id}


def evaluations(facts: Row) -> Iterator[tuple[Scope, Mark]]:
    """Only feedback whose annotator is `HUMAN` is a person's label."""
    if not any("evaluations." in key or "annotations." in key for key in facts):
        return
    for scope in _SCOPES:
        for word in ("evaluation", "annotation"):
            for found in unflatten(facts, f"{scope}.{word}s".removeprefix("span.")):
                given = {key.removeprefix(f"{word}."): value for key, value in found.items()}
                by_person = given.get("annotator_kind") == "HUMAN"
                yield (
                    scope,
                    Mark(
                        criterion=cell_text(given["name"]),
                        value=first(given, "label", "score"),
                        by=cell_text(given.get("identifier")) if by_person else "",
                        origin="human" if by_person else None,
                        score=given.get("score"),
                        reason=cell_text(given.get("explanation")),
                    ),
                )
