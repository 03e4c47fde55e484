"""Loopback stand-ins for Foundry's evals API and OpenAI's Batch API.

They answer 400 to a request that breaks the documented shape, and list such faults in `broken`.
"""

import json
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from urllib.parse import parse_qsl, urlsplit

import jsonschema
from support.chat_server import Response, completion, failure

TOKEN = "stand-in-token"


class JobServer(ThreadingHTTPServer):
    """`intercept(method, path, respond)` may stand between a request and its reply.

    It returns a `Response`, or None to drop the connection. `endings` says how each job in turn
    ends, and `polls` for how many polls it runs first.
    """

    prefix = ""

    def __init__(self, grade, endings=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.grade, self.endings, self.polls = grade, list(endings), 1
        self.intercept = lambda method, path, respond: respond()
        self.jobs, self.broken, self.log = {}, [], []
        self.root = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        assert not self.broken

    @property
    def sizes(self):
        """The number of rows in each job: what would have been paid for."""
        return [len(job["rows"]) for job in self.jobs.values()]

    def start_job(self, rows, **fields):
        id = f"job_{len(self.log)}"
        ending = self.endings.pop(0) if self.endings else "completed"
        self.jobs[id] = {"id": id, "rows": rows, "ending": ending, "polled": 0, **fields}
        return {"id": id}

    def poll(self, id):
        job = self.jobs[id]
        job["polled"] += 1
        return job["ending"] if job["polled"] > self.polls else "in_progress"

    def respond(self, method, url, headers, body):
        self.log.append((method, url.path, body))
        self.last_headers = headers
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return failure(401, f"bad token: {headers['Authorization']}")
        try:
            assert url.path.startswith(self.prefix)
            path = url.path.removeprefix(self.prefix).split("/")
            reply = self.route([method, *path], dict(parse_qsl(url.query)), headers, body)
            return reply if isinstance(reply, Response) else Response(reply)
        except (AssertionError, jsonschema.ValidationError) as error:
            self.broken.append(error)
            return failure(400, repr(error))
        except KeyError:
            return failure(404, "not found")


class FoundryServer(JobServer):
    """`grade(item, criterion)` gives that criterion's results, or None to lose the row."""

    prefix = "/api/projects/p/openai/v1/"

    def __init__(self, grade, endings=()):
        super().__init__(grade, endings)
        self.endpoint = f"{self.root}/api/projects/p"
        self.evals = {}

    def route(self, route, query, headers, body):
        assert "api-version" not in query
        match route:
            case ["POST", "evals"]:
                id = f"eval_{len(self.evals)}"
                self.evals[id] = _checked_eval(json.loads(body)) | {"id": id}
                return {"id": id}
            case ["GET", "evals"]:
                return _page(list(self.evals.values()), query)
            case ["POST", "evals", id, "runs"]:
                return self._run(self.evals[id], json.loads(body)["data_source"])
            case ["GET", "evals", id, "runs"]:
                return _page([{"id": k} for k, j in self.jobs.items() if j["eval"] == id], query)
            case ["GET", "evals", _, "runs", id]:
                status = self.poll(id)
                error = {"message": "scripted failure"} if status == "failed" else None
                return {"id": id, "status": status, "error": error}
            case ["GET", "evals", _, "runs", id, "output_items"]:
                return _page(self.jobs[id]["output"], query)
        raise AssertionError(route)

    def _run(self, definition, source):
        assert (source["type"], source["source"]["type"]) == ("jsonl", "file_content")
        rows, output = [row["item"] for row in source["source"]["content"]], []
        schema = jsonschema.Draft202012Validator(definition["data_source_config"]["item_schema"])
        for index, item in enumerate(rows):
            assert len(json.dumps(item)) <= 2_000_000
            schema.validate(item)
            _check_item(item)
            graded = [(c, self.grade(item, c)) for c in definition["testing_criteria"]]
            if all(results is not None for _, results in graded):
                results = [{"name": c["name"]} | r for c, results in graded for r in results]
                row = {"id": f"row_{index}", "datasource_item_id": index, "status": "completed"}
                output.append(row | {"datasource_item": item, "results": results})
        Random(0).shuffle(output)
        return self.start_job(rows, eval=definition["id"], output=output)


class BatchServer(JobServer):
    """`grade(body)` gives a reply as for `ChatServer`, or None for a request that expires.

    `queue_limit` is the most rows of a batch, whether a larger one fails at its "creation" or in
    "validation", and the words that it fails with.
    """

    prefix = "/v1/"

    def __init__(self, grade, endings=()):
        super().__init__(grade, endings)
        self.url = f"{self.root}/v1"
        self.files, self.too_large = {}, {}
        self.queue_limit = (50_000, "validation", "")

    def route(self, route, query, headers, body):
        match route:
            case ["POST", "files"]:
                head = f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode()
                parts = message_from_bytes(head + body).get_payload()
                form = {p.get_param("name", header="content-disposition"): p for p in parts}
                assert form["purpose"].get_payload() == "batch"
                assert form["file"].get_filename().endswith(".jsonl")
                return {"id": self._file(form["file"].get_payload().splitlines())}
            case ["POST", "batches"]:
                return self._batch(json.loads(body))
            case ["GET", "batches"]:
                batches = [{"id": k, "metadata": j["metadata"]} for k, j in self.jobs.items()]
                return _page(batches[::-1], query)
            case ["GET", "batches", id] if id in self.too_large:
                return {"id": id, "status": "failed", "errors": {"data": [self.too_large[id]]}}
            case ["GET", "batches", id]:
                status = self.poll(id)
                errors = {"data": [{"message": "scripted failure"}]} if status == "failed" else None
                files = {} if status in ("in_progress", "failed") else self.jobs[id]["files"]
                return {"id": id, "status": status, "errors": errors, **files}
            case ["GET", "files", id, "content"]:
                return "".join(f"{line}\n" for line in self.files[id])
        raise AssertionError(route)

    def _file(self, lines):
        self.files[id := f"file_{len(self.files)}"] = lines
        return id if lines else None

    def _batch(self, batch):
        assert (batch["completion_window"], batch["endpoint"]) == ("24h", "/v1/chat/completions")
        rows = [json.loads(line) for line in self.files[batch["input_file_id"]]]
        assert len({row["custom_id"] for row in rows}) == len(rows) <= 50_000
        assert len({row["body"]["model"] for row in rows}) == 1
        most, where, words = self.queue_limit
        if len(rows) > most and where == "creation":
            return failure(400, words, code="token_limit_exceeded")
        if len(rows) > most:
            id = f"large_{len(self.log)}"
            self.too_large[id] = {"code": "token_limit_exceeded", "message": words}
            return {"id": id}
        good, bad = [], []
        for row in reversed(rows):
            assert (row["method"], row["url"]) == ("POST", batch["endpoint"])
            reply, line = self.grade(row["body"]), {"custom_id": row["custom_id"]}
            if reply is None:
                bad.append(
                    json.dumps(line | {"response": None, "error": {"code": "batch_expired"}})
                )
                continue
            reply = reply if isinstance(reply, Response) else completion(reply)
            line |= {"response": {"status_code": reply.status, "body": reply.body}, "error": None}
            (good if reply.status == 200 else bad).append(json.dumps(line, ensure_ascii=False))
        files = {"output_file_id": self._file(good), "error_file_id": self._file(bad)}
        return self.start_job(rows, metadata=batch.get("metadata"), files=files)


def _page(entries, query):
    limit = int(query.get("limit", 20))
    assert 1 <= limit <= 100
    entries = entries[::-1] if query.get("order") == "desc" else entries
    start = [e["id"] for e in entries].index(query["after"]) + 1 if "after" in query else 0
    return {"data": entries[start : start + limit], "has_more": start + limit < len(entries)}


def _checked_eval(definition):
    config = definition["data_source_config"]
    assert config["type"] == "custom"
    for criterion in definition["testing_criteria"]:
        assert criterion["type"] == "azure_ai_evaluator"
        uses_a_model = criterion["evaluator_name"] != "builtin.task_navigation_efficiency"
        assert ("deployment_name" in criterion["initialization_parameters"]) == uses_a_model
        known = {"{{item." + name + "}}" for name in config["item_schema"]["properties"]}
        assert set(criterion["data_mapping"].values()) <= known
    return definition


def _check_item(item):
    for tool in item.get("tool_definitions", ()):
        assert tool["name"] and isinstance(tool["parameters"], dict) and "function" not in tool
    for message in (m for name in ("query", "response", "actions") for m in item.get(name, ())):
        assert message["role"] in ("system", "developer", "user", "assistant", "tool")
        assert isinstance(message["content"], list) and message["content"]
        assert message["role"] != "tool" or message["tool_call_id"]
        for part in message["content"]:
            if message["role"] == "tool":
                assert part["type"] == "tool_result" and "tool_result" in part
            elif part["type"] == "tool_call":
                assert part["tool_call_id"] and part["name"] and isinstance(part["arguments"], dict)
            else:
                assert part["type"] == "text" and part["text"]


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
        reply = self.server.intercept(
            self.command,
            url.path,
            lambda: self.server.respond(self.command, url, self.headers, body),
        )
        if reply is not None:
            self.send_response(reply.status)
            for header in reply.headers.items():
                self.send_header(*header)
            self.end_headers()
            text = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
            self.wfile.write(text.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
