"""Stored counts in, answers out."""
