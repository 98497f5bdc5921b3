"""A scripted server on loopback that speaks both Ollama's and OpenAI's chat protocol."""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from tests.support.loopback import LoopbackServer

GOOD = {"accepted": True, "confidence": 0.9, "score": 85, "reason": "fine"}


@dataclass
class Failure:
    status: int
    text: str = "busy"
    headers: dict = field(default_factory=dict)


@dataclass
class CutShort:
    text: str
    why: str = "length"


class ChatServer(LoopbackServer):
    """`script(number)` gives the reply to each question: an answer, raw text, a CutShort or a Failure."""

    def __init__(self, port=0):
        super().__init__(_Handler, port)
        self.digest, self.root = "abc123", "/models/scripted"  # What Ollama and vLLM say that the model is.
        self.key = None  # If set, requests without it are turned away.
        self.script = lambda number: GOOD
        self.questions, self.authorisations = [], []

    def fill_in(self, number, **answers):
        """A reply with the fields that question `number` asks for."""
        body = self.questions[number]
        schema = body.get("format") or body["response_format"]["json_schema"]["schema"]
        plain = {"string": f"text {number}", "boolean": False, "number": 1}
        made_up = {name: field.get("enum", [plain[field["type"]]])[0] for name, field in schema["properties"].items()}
        return {name: (GOOD | answers).get(name, value) for name, value in made_up.items()}

    def settings(self, backend="openai", **review):
        url = self.url + ("/v1" if backend == "openai" else "")
        return {"backend": backend, "url": url, "model": "scripted", "concurrency": 1, "attempts": 1, **review}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        tags = [{"model": "scripted:latest", "digest": self.server.digest}]
        self._send({"models": tags, "data": [{"id": "scripted", "root": self.server.root}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            return self._send({"capabilities": ["completion", "vision"], "model_info": {}})
        with self.server.lock:
            number = len(self.server.questions)
            self.server.questions.append(body)
            self.server.authorisations.append(self.headers["Authorization"])
        reply = self.server.script(number)
        if isinstance(reply, Failure):
            return self._send({"error": reply.text}, reply.status, reply.headers)
        why = reply.why if isinstance(reply, CutShort) else "stop"
        content = json.dumps(reply) if isinstance(reply, dict) else getattr(reply, "text", reply)
        message = {"role": "assistant", "content": content}
        if self.path == "/api/chat":
            return self._send(
                {"message": message, "done": True, "done_reason": why, "prompt_eval_count": 100, "eval_count": 10}
            )
        return self._send(
            {
                "choices": [{"message": message, "finish_reason": why}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 10},
            }
        )

    def _send(self, content, status=200, headers=None):
        if self.server.key and self.headers["Authorization"] != f"Bearer {self.server.key}":
            content, status = {"error": "Unauthorized"}, 401
        data = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), "Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
