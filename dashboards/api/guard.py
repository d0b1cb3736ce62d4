"""Who may ask: anyone on this machine who is not another web site, or else whoever has the token."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brandpulse.stream.loopback import is_loopback

MAX_BODY_BYTES = 16 * 1024

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

Refusal = tuple[int, str]


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        holds_data = scope["path"].startswith(("/api/", "/metrics"))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                headers.setdefault("Cache-Control", "no-store" if holds_data else "no-cache")
            await send(message)

        app = self._app
        if refusal := self._refusal(scope["method"], Headers(scope=scope), holds_data):
            status, reason = refusal
            app = JSONResponse(
                {"error": reason}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else {}
            )
        await app(scope, receive, send_with_headers)

    def _refusal(self, method: str, headers: Headers, holds_data: bool) -> Refusal | None:
        if self._token is None:
            refusal = _check_host(headers) or (_check_site(headers) if holds_data else None)
        else:
            # No browser adds the token by itself, so a request that has it is not forged, whatever its host.
            refusal = _check_token(headers, self._token) if holds_data else None
        return refusal or (_check_body(headers) if method == "POST" else None)


def _check_host(headers: Headers) -> Refusal | None:
    """A site that points its own name at 127.0.0.1 passes the browser's checks, but sends that name."""
    try:
        host = urlsplit(f"//{headers.get('host', '')}").hostname or ""
    except ValueError:
        host = ""
    if is_loopback(host):
        return None
    return 403, "the Host header must be localhost or a loopback address, unless the server has a token"


def _check_site(headers: Headers) -> Refusal | None:
    own = f"http://{headers['host']}"
    if headers.get("origin", own) == own and headers.get("sec-fetch-site", "none") in ("none", "same-origin"):
        return None
    return 403, "the Origin is another web site, which may not use this API"


def _check_token(headers: Headers, token: str) -> Refusal | None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode("latin-1"), token.encode()):
        return None
    return 401, "send the server's token in the header Authorization: Bearer TOKEN"


def _check_body(headers: Headers) -> Refusal | None:
    # Another site can send a form or plain text without asking the server first, but not JSON.
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        return 415, "the Content-Type must be application/json"
    if "transfer-encoding" in headers:
        return 411, "send a Content-Length"
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return 413, f"the body is over {MAX_BODY_BYTES // 1024} KB"
    return None
