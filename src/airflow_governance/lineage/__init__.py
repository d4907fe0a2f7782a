"""Lineage: SQL resolved to column edges, and OpenLineage in both directions."""
