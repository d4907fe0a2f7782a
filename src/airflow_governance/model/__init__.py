"""Frozen values, errors and limits. Only the standard library is imported here, and PyYAML by `yaml_size`."""
