"""What a contract demands, as rules, and how each is measured and judged."""
