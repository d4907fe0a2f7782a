"""Numbers that carry their own proof."""
