"""Sees what other tasks read and write, and records that before they are reported as done."""
