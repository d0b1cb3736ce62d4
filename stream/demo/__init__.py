"""The demo's synthetic stream. Every brand, person and post in it is invented."""
