"""Finds what is sensitive inside text, and replaces just that."""
