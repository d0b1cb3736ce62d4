"""Which language a post is in."""
