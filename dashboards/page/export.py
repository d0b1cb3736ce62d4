"""The page's Export menu. It stands under /api, where the token is asked for."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, BinaryIO, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from brandpulse.dashboards.api.parameters import Range
from brandpulse.dashboards.api.routes import Served
from brandpulse.dashboards.reports.content import Report
from brandpulse.dashboards.reports.formats import WRITERS

_CHUNK_BYTES = 2**18

router = APIRouter()


class Export(Range):
    format: Literal["html", "xlsx", "csv"]


@router.get("/api/export")
def export(insights: Served, asked: Annotated[Export, Query()]) -> StreamingResponse:
    # The open file outlives its folder, so an abandoned download leaves no posts on the disk.
    with TemporaryDirectory(prefix="brandpulse-export-") as scratch:
        path = Path(scratch, f"brand-report.{asked.format}")
        WRITERS[asked.format](Report(insights, asked.selection(insights.zone)), path)
        headers = {
            "Content-Disposition": f'attachment; filename="{path.name}"',
            "Content-Length": str(path.stat().st_size),
        }
        return StreamingResponse(_chunks(path.open("rb")), 200, headers, "application/octet-stream")


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
