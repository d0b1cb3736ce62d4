"""Posts in, counts stored."""
