"""The HTTP API, which also serves the live page."""
