"""Finds values in a document that only their place shows to be sensitive: in a table, or after a key."""
