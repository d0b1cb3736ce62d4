"""The Redis store. Nothing outside this folder knows a key's name."""
