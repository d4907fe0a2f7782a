"""Data contracts: testing, the registry, and drafts."""
