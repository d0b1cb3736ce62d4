"""Live sources: one generator of events for each network, and the runner that they share."""
