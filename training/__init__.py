"""Labelled text in, model bundle out."""
