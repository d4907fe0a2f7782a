"""Test, publish and attach data rules."""
