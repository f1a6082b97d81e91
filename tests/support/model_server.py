"""A scripted loopback stand-in for the model APIs: Anthropic, OpenAI chat and responses, and Gemini.

A reply is a dict (sent as JSON text), a str, or one of Stopped, Failure, Page, ToolUse and HANG.
`server.reply(a, b)` queues replies; when the queue is empty, `server.respond(request)` makes one.
"""

import json
import socket
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()  # trickles white space until the server closes


@dataclass
class Stopped:
    """Text with an unclean stop, such as max_tokens or refusal."""

    text: str
    reason: str = "max_tokens"
    output_tokens: int | None = None  # in place of the server's usual figure


@dataclass
class Failure:
    status: int
    retry_after: int = 0
    message: str = "scripted failure"


@dataclass
class Page:
    """What a server that is no model API answers."""

    text: str
    status: int = 200
    location: str | None = None


@dataclass
class ToolUse:
    """A tool call, for a real agent on the Anthropic API."""

    name: str
    input: dict


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Everything that was sent as the conversation."""
        return "\n".join(_strings([self.body.get(key) for key in ("messages", "input", "contents")]))

    @property
    def system(self):
        keys = ("system", "instructions", "systemInstruction")
        return "\n".join(_strings([self.body.get(key) for key in keys]))

    @property
    def fields(self):
        """The names of the reply's top-level fields, which tell one kind of question from another."""
        return set(self.body["output_config"]["format"]["schema"]["properties"])


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif isinstance(value, dict):
        yield from _strings([value.get(key) for key in ("content", "text", "parts", "output")])


class ModelServer:
    def __init__(self, respond=None, listener=None):
        self.requests = []
        self.respond = respond or (lambda request: Failure(400, message="no reply was scripted"))
        self.usage = {"input": 1000, "output": 100, "cached": 0}
        self.closing = threading.Event()
        self._queue = deque()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._http.socket.close()
        self._http.socket = listener or socket.create_server(("127.0.0.1", 0))
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.socket.getsockname()[1]}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def env(self):
        """What points the anthropic and openai back ends here."""
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "dummy",
            "OPENAI_BASE_URL": f"{self.url}/v1",
        }

    def reply(self, *replies):
        self._queue.extend(replies)

    def answer(self, request):
        self.requests.append(request)
        try:
            return self._queue.popleft()
        except IndexError:
            return self.respond(request)

    def close(self):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        script, path = self.server.script, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if path.lower().replace("_", "").endswith("counttokens"):
            return self._send(json.dumps({"input_tokens": 1, "totalTokens": 1}))
        request = Request(path, {name.lower(): value for name, value in self.headers.items()}, body)
        reply = script.answer(request)
        try:
            return self._play(request, json.dumps(reply) if isinstance(reply, dict) else reply)
        except ConnectionError:
            return None  # the client gave up, or was killed

    def _play(self, request, reply):
        usage = self.server.script.usage
        if reply is HANG:
            self._send("")
            while not self.server.script.closing.wait(0.05):
                self.wfile.write(b" ")
        elif isinstance(reply, Page):
            self._send(reply.text, status=reply.status, kind="text/html", location=reply.location)
        elif isinstance(reply, Failure):
            error = {"type": "error", "error": {"type": "api_error", "message": reply.message}}
            self._send(json.dumps(error), status=reply.status, retry_after=reply.retry_after)
        elif request.path.endswith("/messages"):
            message = _message(reply, request, usage)
            self._stream(_deltas(message)) if request.body.get("stream") else self._send(json.dumps(message))
        elif request.path.endswith("/chat/completions"):
            self._send(json.dumps(_chat(reply, usage)))
        elif request.path.endswith("/responses"):
            self._stream(_response(reply, usage))
        else:
            candidate = {"content": {"role": "model", "parts": [{"text": reply}]}, "finishReason": "STOP"}
            whole = {"candidates": [candidate]}
            self._stream([whole]) if "stream" in request.path else self._send(json.dumps(whole))

    def _stream(self, events):
        frames = (
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in events
        )
        self._send("".join(frames), kind="text/event-stream")

    def _send(self, text, status=200, kind="application/json", retry_after=None, location=None):
        self.send_response(status)
        self.send_header("content-type", kind)
        if retry_after is not None:
            self.send_header("retry-after", str(retry_after))
        if location:
            self.send_header("location", location)
        self.end_headers()
        self.wfile.write(text.encode())


def _message(reply, request, usage):
    if isinstance(reply, ToolUse):
        call_id = f"toolu_{len(request.body['messages'])}"
        block, stop = (
            {"type": "tool_use", "id": call_id, "name": reply.name, "input": reply.input},
            "tool_use",
        )
    elif isinstance(reply, Stopped):
        block, stop = {"type": "text", "text": reply.text}, reply.reason
        usage = usage | {"output": reply.output_tokens or usage["output"]}
    else:
        block, stop = {"type": "text", "text": reply}, "end_turn"
    return {
        "id": f"msg_{len(request.body['messages'])}",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": [block],
        "stop_reason": stop,
        "usage": {
            "input_tokens": usage["input"],
            "output_tokens": usage["output"],
            "cache_read_input_tokens": usage["cached"],
        },
    }


def _deltas(message):
    [block] = message["content"]
    if block["type"] == "text":
        empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    return [
        {"type": "message_start", "message": message | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": message["usage"],
        },
        {"type": "message_stop"},
    ]


def _chat(reply, usage):
    text, stop = (reply.text, reply.reason) if isinstance(reply, Stopped) else (reply, "stop")
    return {
        "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": stop}],
        "usage": {
            "prompt_tokens": usage["input"] + usage["cached"],
            "completion_tokens": usage["output"],
            "prompt_tokens_details": {"cached_tokens": usage["cached"]},
        },
    }


def _response(text, usage):
    item = {
        "type": "message",
        "id": "m",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }
    counts = {
        "input_tokens": usage["input"] + usage["cached"],
        "input_tokens_details": {"cached_tokens": usage["cached"]},
        "output_tokens": usage["output"],
        "total_tokens": sum(usage.values()),
    }
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": "r", "usage": counts}},
    ]
