"""What flows into each column of a query."""
