"""SQL as tokens, statements and trees."""
