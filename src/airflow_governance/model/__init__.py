"""Frozen values, errors and limits. Only the standard library is imported here."""
