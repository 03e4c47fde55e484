"""Model-written traces in OTLP JSON, for tests and for the benchmark."""

import json


def span(trace, id, start, attributes, parent="root", **more):
    def typed(value):
        if isinstance(value, float):
            return {"doubleValue": value}
        return {"stringValue": value if isinstance(value, str) else json.dumps(value)}

    def pairs(values):
        return [{"key": key, "value": typed(value)} for key, value in values.items()]

    events = [
        {"name": name, "attributes": pairs(values)} for name, values in more.pop("events", [])
    ]
    ids = {"traceId": trace, "spanId": id, "parentSpanId": "" if id == "root" else parent}
    return ids | {
        "name": id,
        "startTimeUnixNano": str(start),
        "attributes": pairs(attributes),
        "events": events,
        **more,
    }


def says(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def calls(id, name, **arguments):
    part = {"type": "tool_call", "id": id, "name": name, "arguments": arguments}
    return {"role": "assistant", "parts": [part]}


def returns(id, result):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": id, "response": result}]}


def chat(trace, id, start, asked, said, attributes=None, **more):
    facts = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": asked}
    return span(
        trace, id, start, facts | {"gen_ai.output.messages": [said]} | (attributes or {}), **more
    )


def tool(trace, id, start, name, result, call_id=None, **more):
    facts = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    facts |= {"gen_ai.tool.call.result": result} | (
        {"gen_ai.tool.call.id": call_id} if call_id else {}
    )
    return span(trace, id, start, facts, **more)


def agent(trace, start=0, attributes=None, **more):
    return span(
        trace, "root", start, {"gen_ai.operation.name": "invoke_agent"} | (attributes or {}), **more
    )


def loan(number):
    """Seven spans: an agent, and two turns that each use a tool."""
    trace, start = f"{number + 1:032x}", 100 * number
    history = [
        says("system", "You work at a library's desk. Renew a loan only if the reader agrees.")
    ]
    spans = [agent(trace, start)]
    for n, (question, name) in enumerate(
        [(f"When is L-{number} due?", "get_loan"), ("Renew it.", "renew")]
    ):
        at, result = start + 10 * n, f"Loan L-{number} is due on {9 + 14 * n} March."
        history += [says("user", question), calls(f"c{n}", name, loan=number)]
        spans.append(chat(trace, f"ask{n}", at + 1, history[:-1], history[-1]))
        spans.append(tool(trace, f"tool{n}", at + 2, name, result, f"c{n}"))
        history += [
            returns(f"c{n}", result),
            says("assistant", f"It is due on {9 + 14 * n} March."),
        ]
        spans.append(chat(trace, f"answer{n}", at + 3, history[:-1], history[-1]))
    return spans


def document(spans):
    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": list(spans)}]}]}
