"""A scriptable Chat Completions server on loopback.

    with ChatServer(lambda request: verdicts(grounded="fail")) as server:
        settings = {"kind": "openai", "model": "m", "base_url": server.url}

The script gets a `Request` and returns the reply's text, a dict or list (sent as JSON text), a
`Response`, or `RESET`. It runs in the connection's thread, so it may sleep. A list of such
replies is served in order, and its last one from then on.
"""

import json
import re
import socket
import struct
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

RESET = object()


@dataclass
class Request:
    path: str
    headers: object
    body: dict

    @property
    def system(self):
        given = (m["content"] for m in self.body["messages"] if m["role"] == "system")
        return "\n".join(text if isinstance(text, str) else text[0]["text"] for text in given)

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def criteria(self):
        """The ids that a judge with structured output asks about."""
        return list(self.body["response_format"]["json_schema"]["schema"]["properties"])

    def section(self, name):
        """The text fenced under a name in the user message, or None."""
        match = re.search(rf"<({name}(?:-[0-9a-f]+)?)>\n(.*?)\n</\1>", self.user, re.DOTALL)
        return match and match[2]


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def verdicts(**outcomes):
    """A judge's reply with these verdicts."""
    return {id: {"evidence": "", "reason": "scripted", "verdict": v} for id, v in outcomes.items()}


def completion(content, *, model="scripted", finish_reason="stop", tokens=(100, 20), **message):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    choice = {"role": "assistant", "content": text, **message}
    usage = {
        "prompt_tokens": tokens[0],
        "completion_tokens": tokens[1],
        "total_tokens": sum(tokens),
    }
    return Response(
        {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": model,
            "choices": [{"index": 0, "message": choice, "finish_reason": finish_reason}],
            "usage": usage,
        }
    )


def failure(status, message="scripted failure", *, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


class ChatServer(ThreadingHTTPServer):
    """`requests` holds all that arrived. `script` may be replaced while it runs."""

    request_queue_size = 256

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            count = len(self.requests)
        if callable(self.script):
            return self.script(request)
        return self.script[min(count, len(self.script)) - 1]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # The client timed out or was killed.
            self.close_connection = True

    def do_POST(self):
        size = int(self.headers["Content-Length"])
        sent = self.rfile.read(size)
        if len(sent) < size:
            raise ConnectionError
        request = Request(self.path, self.headers, json.loads(sent))
        reply = self.server.reply_to(request)
        if reply is RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
            raise ConnectionError
        if not isinstance(reply, Response):
            reply = completion(reply, model=request.body["model"])
        data = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
