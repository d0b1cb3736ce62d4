"""The web application: the routes, the page, the probes, and how each kind of failure is answered."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic_core import ErrorDetails
from starlette.exceptions import HTTPException

from brandpulse.dashboards.api.guard import Guard
from brandpulse.dashboards.api.routes import Rows, router
from brandpulse.dashboards.api.telemetry import Telemetry
from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import ParameterError
from brandpulse.dashboards.page import routes as page
from brandpulse.stream.amendments import NotStoredError
from brandpulse.stream.errors import BrandpulseError, UnavailableError

_MAX_PROBLEMS = 20


def create_app(insights: Insights, telemetry: Telemetry, token: str | None) -> FastAPI:
    # FastAPI's documentation pages load their scripts from the internet.
    app = FastAPI(title="brandpulse", docs_url=None, redoc_url=None, openapi_url="/api/openapi.json")
    app.state.insights = insights
    app.add_middleware(Guard, token=token)
    app.add_middleware(telemetry.measuring)
    for failure in (BrandpulseError, RequestValidationError, HTTPException):
        app.add_exception_handler(failure, _explain)

    @app.get("/healthz")
    async def alive() -> Rows:
        return Rows({"status": "alive"})

    @app.get("/readyz")
    def ready() -> Rows:
        insights.store.names()
        return Rows({"status": "ready"})

    @app.get("/metrics")
    def prometheus() -> Response:
        return Response(generate_latest(telemetry.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    app.include_router(router)
    app.include_router(page.router)
    return app


async def _explain(request: Request, error: Exception) -> Rows:
    match error:
        case RequestValidationError():
            problems = [_problem(details) for details in error.errors()[:_MAX_PROBLEMS]]
            return Rows({"error": "; ".join(map(str, problems)), "parameter": problems[0].parameter}, 400)
        case ParameterError():
            return Rows({"error": str(error), "parameter": error.parameter}, 400)
        case HTTPException():
            return Rows({"error": error.detail}, error.status_code, error.headers)
        case NotStoredError():
            return Rows({"error": str(error)}, 404)
        case BrandpulseError() if request.method == "POST" and not isinstance(error, UnavailableError):
            return Rows({"error": str(error)}, 400)
    return Rows({"error": str(error)}, 503, {"Retry-After": "5"})


def _problem(details: ErrorDetails) -> ParameterError:
    name = next((part for part in details["loc"][1:] if isinstance(part, str)), "body")
    cause = "no such parameter" if details["type"] == "extra_forbidden" else details["msg"]
    return ParameterError(name[:40], cause.removeprefix("Value error, "))
