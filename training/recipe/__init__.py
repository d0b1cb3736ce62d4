"""How the bundled `fast` and `accurate` models are made: `python -m brandpulse.training.recipe --help`."""
