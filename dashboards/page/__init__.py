"""The live page: static files that ask the HTTP API for everything they show."""
