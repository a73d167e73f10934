"""A model server on loopback that says what a test tells it to, in any of the three APIs. PYTEST_DONT_REWRITE"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PROVIDERS = ["openai", "anthropic", "ollama"]


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)
    ending: str = "finished"  # or "cut", "refused", or "dropped" for a stream that breaks off


@dataclass
class Raw:
    """An HTTP answer as it is. `body` may be a generator of texts."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def sql(statement):
    return f"```sql\n{statement}\n```"


def call(tool, **arguments):
    return Reply(calls=[(tool, arguments)])


def report(text, *evidence):
    return call("write_report", claims=[{"text": text, "evidence": list(evidence)}])


def events(*values):
    return "".join(f"data: {json.dumps(value)}\n\n" for value in values)


def pieces(text):
    return [text[at : at + 7] for at in range(0, len(text), 7)]


def openai(reply):
    deltas = [{"content": piece} for piece in pieces(reply.text)]
    for index, (name, arguments) in enumerate(reply.calls):
        deltas.append({"tool_calls": [{"index": index, "id": f"id{index}", "function": {"name": name}}]})
        for piece in pieces(json.dumps(arguments)):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield events(*({"choices": [{"delta": delta}]} for delta in deltas))
    if reason := {"finished": "stop", "cut": "length", "refused": "content_filter"}.get(reply.ending):
        usage = {"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}
        yield events({"choices": [{"delta": {}, "finish_reason": reason}]}, usage) + "data: [DONE]\n\n"


def anthropic(reply):
    def block(start, kind, key, text):
        deltas = ({"type": "content_block_delta", "delta": {"type": kind, key: piece}} for piece in pieces(text))
        return events({"type": "content_block_start", "content_block": start}, *deltas, {"type": "content_block_stop"})

    yield events({"type": "message_start", "message": {"usage": {"input_tokens": 4, "cache_read_input_tokens": 7}}})
    yield block({"type": "thinking", "thinking": ""}, "signature_delta", "signature", "signed by the provider")
    yield block({"type": "text", "text": ""}, "text_delta", "text", reply.text)
    for index, (name, arguments) in enumerate(reply.calls):
        start = {"type": "tool_use", "id": f"id{index}", "name": name, "input": {}}
        yield block(start, "input_json_delta", "partial_json", json.dumps(arguments))
    if reason := {"finished": "end_turn", "cut": "max_tokens", "refused": "refusal"}.get(reply.ending):
        end = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}}
        yield events(end, {"type": "message_stop"})


def ollama(reply):
    lines = [{"message": {"content": piece}} for piece in pieces(reply.text)]
    lines += [{"message": {"tool_calls": [{"function": {"name": n, "arguments": a}}]}} for n, a in reply.calls]
    if reason := {"finished": "stop", "cut": "length"}.get(reply.ending):
        lines.append({"done": True, "done_reason": reason, "prompt_eval_count": 11, "eval_count": 7})
    yield "".join(json.dumps(line) + "\n" for line in lines)


CHATS = {"/v1/chat/completions": openai, "/v1/messages": anthropic, "/api/chat": ollama}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        model = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        model.headers.append(self.headers)
        if self.path in CHATS:
            model.requests.append(json.loads(body))
            answer = model.script.pop(0) if len(model.script) > 1 else model.script[0]
            answer = answer() if callable(answer) else answer
            answer = Reply(answer) if isinstance(answer, str) else answer
            answer = Raw(CHATS[self.path](answer)) if isinstance(answer, Reply) else answer
        else:
            page = model.pages.get(self.path, Raw(status=404))
            answer = page(self.headers) if callable(page) else page if isinstance(page, Raw) else Raw(json.dumps(page))
        try:
            self.send_response(answer.status)
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [answer.body] if isinstance(answer.body, str) else answer.body:
                self.wfile.write(piece.encode())
        except ConnectionError:
            pass

    do_POST = do_GET

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    """Gives the replies in turn, and the last for ever. Each is a text, a Reply, a Raw or a function that gives one.

    `requests` holds the chat requests' bodies, and `pages` answers other paths.
    """

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.headers, self.pages = list(script), [], [], {}
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def say(self, *script):
        self.script = list(script)

    def options(self, provider="openai"):
        return ["--provider", provider, "--model", "scripted", "--model-url", self.url]

    def sent(self, turn=None):
        """The text of one request, or of all."""
        return json.dumps(self.requests if turn is None else self.requests[turn], ensure_ascii=False)


@pytest.fixture
def model(querent):
    """For a test module that lists this one in `pytest_plugins`. No real model is fetched, not even for embeddings."""
    querent.env["QUERENT_EMBEDDING_MODEL"] = "off"
    with ScriptedModel("") as server:
        yield server
