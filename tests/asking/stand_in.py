"""A chat server on loopback, and the model behind it, which hangs each word on the one before."""

import contextlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def sentences_in(message):
    return [json.loads(line) for line in message.splitlines() if line.startswith("{")]


def answer(asked):
    given = [word[1] for word in asked.get("words", [])]
    rows = [
        f"{head + 1}\t{word}\tNOUN\t{head}\t{'dep' if head else 'root'}\n"
        for head, word in enumerate(given or re.findall(r"\w+|\S", asked["text"]))
    ]
    return f"# sent_id = {asked['sent_id']}\n{''.join(rows)}\n"


def reply_to(message):
    return f"Here you are:\n\n```conllu\n{''.join(map(answer, sentences_in(message)))}```\nEnjoy!\n"


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


def error(status, message="no"):
    return lambda _: (status, {"error": {"message": message}})


class StandIn(ThreadingHTTPServer):
    """`script` has a function for each of the next requests, from its message to the response."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.headers = [], [], []
        self.location = None

    @property
    def messages(self):
        return [request["messages"][0]["content"] for request in self.requests]

    @property
    def asked(self):
        return [asked for message in self.messages for asked in sentences_in(message)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        message = request["messages"][0]["content"]
        if self.path != "/v1/chat/completions":
            status, body = 404, {}
        elif self.server.script:
            status, body = self.server.script.pop(0)(message)
        else:
            status, body = completion(reply_to(message))
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Retry-After", "0.001")
            if self.server.location:
                self.send_header("Location", self.server.location)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
