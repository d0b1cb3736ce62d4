"""The four networks on loopback, as their documentation describes them."""

import json
import threading
import time
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from queue import Empty, Queue
from urllib.parse import parse_qsl, unquote, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

KEY = "s3cret-test-key"
DROP = object()


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return result


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Network:
    """`live` feeds the open stream: messages, or DROP. `failures` are the next HTTP answers."""

    def __init__(self):
        self.live = Queue()
        self.failures = deque()
        self.requests = []
        self.connections = []
        self._closed = False
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.network = self
        self._sockets = serve(
            self._session, "127.0.0.1", 0, process_request=self.handshake, close_timeout=0.1
        )
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.socket_url = f"ws://127.0.0.1:{self._sockets.socket.getsockname()[1]}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        threading.Thread(target=self._sockets.serve_forever, daemon=True).start()

    def close(self):
        self._closed = True
        self._http.shutdown()
        self._http.server_close()
        self._sockets.shutdown()

    def send(self, *messages):
        for message in messages:
            self.live.put(message)

    def handshake(self, socket, request):
        return None

    def stream(self):
        """What is live, until a drop or a newer connection."""
        number = len(self.connections)
        while not self._closed and number == len(self.connections):
            with suppress(Empty):
                if (message := self.live.get(timeout=0.01)) is DROP:
                    return
                yield message

    def _session(self, socket):
        self.connections.append(dict(parse_qsl(urlsplit(socket.request.path).query)))
        with suppress(ConnectionClosed):
            for message in self.greet(socket):
                socket.send(json.dumps(message))
            for message in self.stream():
                socket.send(message if isinstance(message, str) else json.dumps(message))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        network, url = self.server.network, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        network.requests.append(self.path)
        status, content, *headers = (
            network.failures.popleft()
            if network.failures
            else network.answer(unquote(url.path), dict(parse_qsl(url.query)), self.headers, body)
        )
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        with suppress(OSError):
            for chunk in (
                [json.dumps(content, indent=1).encode()] if isinstance(content, dict | list) else content
            ):
                self.wfile.write(chunk)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


class Jetstream(Network):
    def __init__(self):
        self.history = []
        super().__init__()

    def handshake(self, socket, request):
        if not request.path.startswith("/subscribe?"):
            return socket.respond(404, "no such endpoint")
        return socket.respond(*self.failures.popleft()) if self.failures else None

    def greet(self, socket):
        cursor = self.connections[-1].get("cursor")
        return [event for event in self.history if cursor and event["time_us"] >= int(cursor)]


def skeet(number, text="Acme is great", at=None, operation="create", created=None):
    at = at or time.time()
    commit = {
        "rev": f"3k{number}",
        "operation": operation,
        "collection": "app.bsky.feed.post",
        "rkey": f"k{number}",
    }
    if operation != "delete":
        commit["record"] = {"$type": "app.bsky.feed.post", "text": text, "createdAt": created or iso(at)}
    return {"did": f"did:plc:person{number}", "time_us": int(at * 1e6), "kind": "commit", "commit": commit}


class MastodonServer(Network):
    def __init__(self):
        self.timelines = {"public": []}
        self.subscriptions = []
        self.expected_subscriptions = 1
        self.timeline_status = 200
        super().__init__()

    def handshake(self, socket, request):
        if request.path != "/api/v1/streaming" or request.headers["Authorization"] != f"Bearer {KEY}":
            return socket.respond(401, f"Invalid access token {request.headers['Authorization']}")
        return None

    def greet(self, socket):
        self.subscriptions = [json.loads(socket.recv()) for _ in range(self.expected_subscriptions)]
        return []

    def answer(self, path, query, headers, body):
        if path == "/api/v2/instance":
            return 200, {"configuration": {"urls": {"streaming": self.socket_url}}}
        statuses = self.timelines.get(path.removeprefix("/api/v1/timelines/"))
        if statuses is None or self.timeline_status != 200:
            return 404 if statuses is None else self.timeline_status, {"error": "No"}
        limit = min(40, int(query["limit"]))
        newer = [status for status in statuses if int(status["id"]) > int(query.get("min_id", 0))]
        return 200, (newer[:limit] if "min_id" in query else newer[-limit:])[::-1]


def toot(number, text="Acme is great", **fields):
    return {
        "id": str(number),
        "uri": f"https://far.example/users/kim/statuses/9{number}",
        "created_at": iso(time.time() - 60),
        "content": f"<p>{text}</p>",
        "visibility": "public",
        "account": {"id": "7", "acct": "kim@far.example", "followers_count": 3},
    } | fields


def frame(event, payload, stream=("public",)):
    return {
        "stream": stream,
        "event": event,
        "payload": payload if event == "delete" else json.dumps(payload),
    }


class XApi(Network):
    def __init__(self):
        self.rules = []
        self.greeting = []
        super().__init__()

    def answer(self, path, query, headers, body):
        if headers["Authorization"] != f"Bearer {KEY}":
            return 401, {"title": "Unauthorized", "detail": headers["Authorization"]}
        if path == "/2/tweets/search/stream":
            self.connections.append(query)
            return 200, map(_line, chain(self.greeting, self.stream()))
        assert path == "/2/tweets/search/stream/rules"
        return self._change_rules(body) if body else self._list_rules(int(query.get("pagination_token", 0)))

    def _list_rules(self, start):
        page = {"data": self.rules[start : start + 2]} if self.rules else {}
        return 200, page | {"meta": {"next_token": str(start + 2)} if self.rules[start + 2 :] else {}}

    def _change_rules(self, body):
        if "delete" in body:
            self.rules = [rule for rule in self.rules if rule["id"] not in body["delete"]["ids"]]
            return 200, {"meta": {}}
        for rule in body["add"]:
            if rule["value"].startswith("has:"):
                problem = {"title": "UnprocessableEntity", "details": ["needs a standalone operator"]}
                return 200, {"errors": [problem | {"value": rule["value"]}]}
            self.rules.append(rule | {"id": str(time.monotonic_ns())})
        return 201, {"meta": {}}


def _line(message):
    return (
        message if isinstance(message, bytes) else json.dumps(message, ensure_ascii=False).encode() + b"\r\n"
    )


def tweet(number, text="Acme is great"):
    post = {
        "id": str(1700000000000000000 + number),
        "text": text,
        "author_id": "5",
        "created_at": iso(time.time()),
    }
    return {
        "data": post,
        "includes": {"users": [{"id": "5", "username": "kim"}]},
        "matching_rules": [{"id": "1"}],
    }


class YouTubeApi(Network):
    """`videos` holds each video's threads, newest first, as a comment and its replies."""

    def __init__(self):
        self.videos = {}
        super().__init__()

    def answer(self, path, query, headers, body):
        if headers["X-Goog-Api-Key"] != KEY:
            return refusal(400, "badRequest")
        assert query["textFormat"] == "plainText"
        if path == "/youtube/v3/comments":
            threads = [thread for threads in self.videos.values() for thread in threads]
            items = next(replies for top, replies in threads if top["id"] == query["parentId"])
        elif "allThreadsRelatedToChannelId" in query:
            items = [_thread(video, *thread) for video, threads in self.videos.items() for thread in threads]
        elif (video := query["videoId"]) in self.videos:
            items = [_thread(video, *thread) for thread in self.videos[video]]
        else:
            return refusal(404, "videoNotFound")
        start = int(query.get("pageToken", 0))
        end = start + int(query["maxResults"])
        return 200, {"items": items[start:end]} | ({"nextPageToken": str(end)} if items[end:] else {})


def refusal(status, reason):
    return status, {"error": {"code": status, "errors": [{"reason": reason}]}}


def comment(name, text="lovely", at=None, **fields):
    written = iso(at or time.time() - 1)
    snippet = {
        "textOriginal": text,
        "authorDisplayName": "@kim",
        "publishedAt": written,
        "updatedAt": written,
    }
    return {"kind": "youtube#comment", "id": name, "snippet": snippet | {"textDisplay": text} | fields}


def _thread(video, top, replies):
    snippet = {"videoId": video, "topLevelComment": top, "totalReplyCount": len(replies)}
    thread = {"kind": "youtube#commentThread", "id": top["id"], "snippet": snippet}
    return thread | ({"replies": {"comments": replies[:5]}} if replies else {})
