"""Lineage into the catalog: from tasks, from events, and from what a database says of itself."""
