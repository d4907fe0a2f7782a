"""Copying a schema: what its tables are like, how copies of them are made, and how all get their rows at once."""
