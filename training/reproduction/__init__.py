"""The comparison with the three papers: `python -m brandpulse.training.reproduction --help`."""
