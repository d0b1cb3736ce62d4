"""Text in, sentiment out."""
