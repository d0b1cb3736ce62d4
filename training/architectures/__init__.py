"""The three papers' networks, one a file. Each takes tokens [batch, length, channels] to logits."""
