"""Retention: how long each dataset may be kept, what is due, and deleting that."""
