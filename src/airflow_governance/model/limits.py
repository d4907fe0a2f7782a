"""The largest inputs that are accepted. Past them, work is refused at once."""

MAX_COLUMNS = 10_000
MAX_ROW_BYTES = 64 * 2**20
MAX_POLICY_BYTES = 4 * 2**20
MAX_YAML_NODES = 500_000
"""Counted with aliases expanded."""
MAX_YAML_DEPTH = 50
MAX_REFERENCE_VALUES = 1_000_000
MAX_REFERENCE_BYTES = 64 * 2**20
"""Of the different values in a data class's reference column."""
MAX_EVENT_FILE_BYTES = 512 * 2**20
MAX_REQUEST_BYTES = 32 * 2**20
"""Of a request to the REST API, also once it is unzipped."""
SHOWN_ROWS, MAX_SHOWN_ROWS = 5, 100
"""Of the rows that fail one check: by default, and at most."""
