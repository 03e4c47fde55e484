"""OpenTelemetry's conventions for generative AI, with content in attributes or in events."""

from typing import Any

from axcal.formats.exports.records import Mark
from axcal.formats.spans.otlp import Span, unflatten
from axcal.formats.spans.steps import Kind, Scope, Step, structured
from axcal.formats.tables.cells import Row, cell_text
from axcal.formats.transcripts.shape import first, listed

CONVERSATION = "gen_ai.conversation.id"
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["chat", "generate_content", "text_completion"], "model"),
    "execute_tool": "tool",
}


def read_step(span: Span) -> Step:
    facts = dict(span.attributes)
    for name, event in span.events:
        if name == "gen_ai.client.inference.operation.details":
            facts = event | facts
    earlier_input, earlier_output = _earlier_forms(span)
    operation = facts.get("gen_ai.operation.name")
    has_messages = earlier_input or "gen_ai.input.messages" in facts
    step = Step(
        kind=_KINDS.get(operation or ("chat" if has_messages else ""), "other"),
        evaluations=evaluations(span),
    )
    if step.kind == "tool":
        step.tool = facts.get("gen_ai.tool.name") or span.name.removeprefix("execute_tool ")
        step.call_id = facts.get("gen_ai.tool.call.id")
        step.asked = facts.get("gen_ai.tool.call.arguments")
        step.said = facts.get("gen_ai.tool.call.result")
        return step
    if "gen_ai.evaluation.name" in span.attributes and not has_messages:
        step.kind = "check"
    step.asked = structured(facts.get("gen_ai.input.messages")) or earlier_input
    step.said = structured(facts.get("gen_ai.output.messages")) or earlier_output
    prompt = facts.get("gen_ai.system_instructions")
    step.system = structured(prompt) if str(prompt).startswith("[{") else prompt
    step.tools = listed(structured(facts.get("gen_ai.tool.definitions")))
    documents = listed(structured(facts.get("gen_ai.retrieval.documents")))
    step.documents = [d["content"] for d in documents if isinstance(d, dict) and d.get("content")]
    return step


def _earlier_forms(span: Span) -> tuple[list[Any], list[Any]]:
    """Before version 1.37, each message was an event. OpenLLMetry numbers them in attributes."""
    asked, said = (
        [_numbered(message, role) for message in unflatten(span.attributes, key)]
        for key, role in (("gen_ai.prompt", "user"), ("gen_ai.completion", "assistant"))
    )
    for name, event in span.events:
        if name == "gen_ai.choice":
            said.append({"role": "assistant"} | (structured(event.get("message")) or {}))
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            asked.append({"role": name.split(".")[1], "tool_call_id": event.get("id")} | event)
    asked, said = ([m for m in side if first(m, "content", "tool_calls")] for side in (asked, said))
    return asked, said


def _numbered(message: Row, role: str) -> Row:
    return {"role": role} | message | {"tool_calls": unflatten(message, "tool_calls") or None}


def evaluations(span: Span) -> list[tuple[Scope, Mark]]:
    places = (span.attributes, *(event for _, event in span.events))
    return [("span", _evaluation(facts)) for facts in places if "gen_ai.evaluation.name" in facts]


def _evaluation(facts: Row) -> Mark:
    score, label = (facts.get(f"gen_ai.evaluation.score.{key}") for key in ("value", "label"))
    return Mark(
        criterion=cell_text(facts["gen_ai.evaluation.name"]),
        value="error" if facts.get("error.type") else label or score,
        score=score,
        reason=cell_text(first(facts, "gen_ai.evaluation.explanation", "error.type")),
    )
