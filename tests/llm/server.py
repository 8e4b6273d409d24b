"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.db import connections

KEY = "sk-test-0123456789abcdef"


@dataclass
class Raw:
    """An HTTP response. With `drip`, the body comes one byte at a time and never ends."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    drip: bool = False
    hang_up: bool = False


def say(content, finish_reason="stop", usage=(100, 20), **message):
    if isinstance(content, dict | list):
        content = json.dumps(content)
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return Raw(body={"choices": [choice], "usage": counts})


def use_tool(name, **arguments):
    call = {"id": "1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return say(None, "tool_calls", tool_calls=[call])


def fail(status, message="no", **headers):
    return Raw(status, {"error": {"message": message}}, {k.replace("_", "-"): v for k, v in headers.items()})


class Seen(dict):
    """The body of a request."""

    headers: dict

    @property
    def system(self):
        return self["messages"][0]["content"]

    @property
    def data(self):
        return json.loads(self["messages"][1]["content"])

    @property
    def text(self):
        return json.dumps(self, ensure_ascii=False)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Seen(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        request.headers = {name.lower(): value for name, value in self.headers.items()}
        request.path = self.path
        response = self.server.respond(request)
        if response.hang_up:
            return
        body = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        for name, value in {"content-type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            while response.drip and not self.server.closing.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(body)
        except OSError:
            self.server.client_left.set()

    def do_GET(self):
        self.server.fetched.append(self.path)
        self.send_error(404)

    def log_message(self, *args):
        pass


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self.client_left = threading.Event()
        self.errors, self.fetched = [], []
        self.script(fail(418, "nothing is scripted"))
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def script(self, *steps):
        """Answer with each step in turn, then with the last for ever. A step may be a function of the request."""
        self.steps, self.requests = list(steps), []

    def respond(self, request):
        with self.lock:
            self.requests.append(request)
            step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
        try:
            step = step(request) if callable(step) else step
        except Exception as error:
            self.errors.append(error)
            return fail(418, "the script failed")
        finally:
            connections.close_all()
        return step if isinstance(step, Raw) else say(step)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
