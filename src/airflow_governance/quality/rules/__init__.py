"""The language of data rules, and how a rule becomes a check."""
