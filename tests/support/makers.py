"""Has a maker's own library write a file: `python makers.py NAME`, in an empty folder.

Each runs in a process of its own, since these libraries patch others and keep global state. The
model is a script on a local server, and the conversation is model-written.
"""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

PROMPT, QUESTION, RESULT, ANSWER = "Be brief.", "Cold?", '{"degrees": -3}', "Yes."
ARGUMENTS = {"city": "Oslo"}
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOL = {"name": "weather", "description": "Today's weather", "parameters": SCHEMA}
CALL = {
    "id": "call_1",
    "type": "function",
    "function": {"name": "weather", "arguments": json.dumps(ARGUMENTS)},
}
MESSAGES = [
    {"role": "system", "content": PROMPT},
    {"role": "user", "content": QUESTION},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "call_1", "content": RESULT},
    {"role": "assistant", "content": ANSWER},
]


def langchain():
    from langchain_core.load import dumpd
    from langchain_core.messages import AIMessage, convert_to_messages, messages_to_dict

    messages = convert_to_messages(MESSAGES)
    blocks = [AIMessage(content_blocks=m.content_blocks) if m.type == "ai" else m for m in messages]
    forms = [messages_to_dict(messages), dumpd(messages), dumpd(blocks)]
    return [{"messages": form} for form in (*forms, [m.model_dump() for m in messages])]


def gemini():
    from google.genai.types import Content, Part

    said = [
        ("user", Part.from_text(text=QUESTION)),
        ("model", Part.from_function_call(name="weather", args=ARGUMENTS)),
        ("user", Part.from_function_response(name="weather", response=json.loads(RESULT))),
        ("model", Part.from_text(text=ANSWER)),
    ]
    contents = [Content(role=role, parts=[part]) for role, part in said]
    forms = [{}, {"by_alias": True}, {"by_alias": True, "exclude_none": True}]
    return [
        {
            "system_instruction": PROMPT,
            "contents": [c.model_dump(mode="json", **form) for c in contents],
        }
        for form in forms
    ]


def anthropic():
    from anthropic.types import TextBlock, ToolUseBlock

    use = ToolUseBlock(type="tool_use", id="call_1", name="weather", input=ARGUMENTS)
    messages = [
        MESSAGES[1],
        {"role": "assistant", "content": [use.model_dump()]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": use.id, "content": RESULT}],
        },
        {"role": "assistant", "content": [TextBlock(type="text", text=ANSWER).model_dump()]},
    ]
    return [{"system": [{"type": "text", "text": PROMPT}], "messages": messages}]


def responses():
    from openai.types import responses as types

    call = types.ResponseFunctionToolCall(
        type="function_call", call_id="call_1", **CALL["function"]
    )
    words = types.ResponseOutputText(type="output_text", text=ANSWER, annotations=[])
    answer = types.ResponseOutputMessage(
        id="m", type="message", role="assistant", status="completed", content=[words]
    )
    result = {"type": "function_call_output", "call_id": "call_1", "output": RESULT}
    items = [MESSAGES[1], call.model_dump(), result, answer.model_dump()]
    return [{"messages": {"instructions": PROMPT, "input": items}}]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        choice = {"index": 0, "finish_reason": "stop", "message": MESSAGES[len(asked["messages"])]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": "1", "model": "m", "choices": [choice]}).encode())


def traced(instrumentor):
    """What the OTLP encoder and the console exporter make of an agent's two calls."""
    from google.protobuf.json_format import MessageToDict
    from openai import OpenAI
    from opentelemetry.exporter.otlp.proto.common._log_encoder import encode_logs
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
    from opentelemetry.sdk import _logs, trace
    from opentelemetry.sdk._logs.export import InMemoryLogRecordExporter, SimpleLogRecordProcessor
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    tracers, loggers = trace.TracerProvider(), _logs.LoggerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(spans := InMemorySpanExporter()))
    loggers.add_log_record_processor(SimpleLogRecordProcessor(logs := InMemoryLogRecordExporter()))
    instrumentor.instrument(tracer_provider=tracers, logger_provider=loggers)
    server = HTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    client = OpenAI(base_url=f"http://127.0.0.1:{server.server_port}/v1", api_key="none")
    with tracers.get_tracer("agent").start_as_current_span("agent"):
        for end in (2, 4):
            tools = [{"type": "function", "function": TOOL}]
            client.chat.completions.create(model="m", messages=MESSAGES[:end], tools=tools)
    Path("console.txt").write_text("\n".join(s.to_json() for s in spans.get_finished_spans()))
    documents = [encode_spans(spans.get_finished_spans()), encode_logs(logs.get_finished_logs())]
    return [found for found in map(MessageToDict, documents) if found]


def opentelemetry():
    from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor

    return traced(OpenAIInstrumentor())


def openinference():
    from openinference.instrumentation.openai import OpenAIInstrumentor

    return traced(OpenAIInstrumentor())


def azure():
    from azure.ai.evaluation import F1ScoreEvaluator, evaluate

    rows = [
        {"query": QUESTION, "response": said, "ground_truth": ANSWER} for said in (ANSWER, "No.")
    ]
    Path("data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    evaluate(data="data.jsonl", evaluators={"f1": F1ScoreEvaluator()}, output_path="result.json")


def deepeval():
    from deepeval import evaluate
    from deepeval.metrics import ExactMatchMetric
    from deepeval.test_case import LLMTestCase
    from deepeval.test_run import LATEST_TEST_RUN_FILE_PATH

    cases = [
        LLMTestCase(input=QUESTION, actual_output=said, expected_output=ANSWER)
        for said in (ANSWER, "No.")
    ]
    evaluate(cases, [ExactMatchMetric()])
    Path(LATEST_TEST_RUN_FILE_PATH).replace("result.json")


def langfuse():
    from langfuse.api import ObservationV2

    facts = {
        "trace_id": "t",
        "project_id": "p",
        "start_time": "2026-01-01T00:00:00Z",
        "type": "SPAN",
    }
    root = ObservationV2(id="o", input=json.dumps(MESSAGES[:4]), output=json.dumps(ANSWER), **facts)
    return [{"data": [json.loads(root.json())], "meta": {}}]


if __name__ == "__main__":
    if rows := globals()[sys.argv[1]]():
        Path("result.jsonl").write_text("\n".join(map(json.dumps, rows)))
