"""Masking: plan first, then stream the rows through the plan."""
