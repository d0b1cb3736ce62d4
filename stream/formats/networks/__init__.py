"""One small adapter for each format in which a network or its tools write posts."""
