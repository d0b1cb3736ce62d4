import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """A blank page, which makes this another web site too."""
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, headers = self.server.answers.pop(0) if self.server.answers else (200, {})
        self.server.received.put(body)
        if status:
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()

    def log_message(self, *arguments):
        pass


class Webhook(ThreadingHTTPServer):
    """Gives `answers` in turn, and then 200. The status None hangs up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/services/s3cret"
        self.answers, self.received = [], Queue()

    def texts(self):
        return [body["text"] for body in self.received.queue]


@contextmanager
def listening():
    with Webhook() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
