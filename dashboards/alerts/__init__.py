"""Surges and stale sources: finding them, and telling a webhook."""
