"""Serves the page's files, which hold no data and so need no token, and its exports."""

import gzip
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from xxhash import xxh3_64_hexdigest

from brandpulse.dashboards.page import export

STATIC = Path(__file__).parent / "static"
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
HEADERS = {
    # Plotly writes inline styles. Nothing else inline runs, and nothing loads from another host.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Vary": "Accept-Encoding",
}

router = APIRouter(include_in_schema=False)
router.include_router(export.router)


@router.get("/")
def page(request: Request) -> Response:
    return static_file("index.html", request)


@router.get("/static/{name:path}")
def static_file(name: str, request: Request) -> Response:
    if (file := _files().get(name)) is None:
        raise HTTPException(404)
    packed, tag = _packed(file)
    headers = HEADERS | {"ETag": tag}
    if request.headers.get("If-None-Match") == tag:
        return Response(status_code=304, headers=headers)
    media_type = MEDIA_TYPES.get(file.suffix)
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return Response(packed, headers=headers | {"Content-Encoding": "gzip"}, media_type=media_type)
    return Response(file.read_bytes(), headers=headers, media_type=media_type)


@cache
def _files() -> dict[str, Path]:
    plotly = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    own = {file.relative_to(STATIC).as_posix(): file for file in STATIC.rglob("*.*")}
    return own | {plotly.name: plotly}


@cache
def _packed(file: Path) -> tuple[bytes, str]:
    content = file.read_bytes()
    return gzip.compress(content, compresslevel=1), f'W/"{xxh3_64_hexdigest(content)}"'
