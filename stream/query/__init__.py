"""The language of brand queries, and the search for their terms."""
