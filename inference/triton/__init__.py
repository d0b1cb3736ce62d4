"""Scoring on a Triton Inference Server: the repository that it serves, and its client."""
