"""Text to the token ids that a model reads, the same in training and serving."""
