"""The largest inputs that are accepted. docs/limits.md lists them, and a test compares the two."""

MAX_COLUMNS = 10_000
MAX_ROW_BYTES = 64 * 2**20
MAX_NAME_BYTES = 2_000
"""PostgreSQL's indexes take 2,704 bytes, and the catalog indexes a name beside a few short words."""
MAX_PARTITIONS = 10_000
MAX_REFERENCE_VALUES = 1_000_000
MAX_REFERENCE_BYTES = 64 * 2**20
"""Of the different values in a data class's reference column."""

MAX_WORKBOOK_BYTES = 2 * 2**30
"""Of a workbook once it is unzipped, and of the memory that reading it may take."""
MAX_POLICY_BYTES = 4 * 2**20
MAX_YAML_NODES = 500_000
MAX_YAML_CHARACTERS = 16_000_000
"""Both are counted with aliases expanded."""
MAX_YAML_DEPTH = 50

MAX_RULE_LENGTH = 100_000
MAX_RULE_DEPTH = 40
MAX_SQL_LENGTH = 2_000_000
"""Longer text is treated as SQL that can't be parsed."""
MAX_SEARCH_LENGTH = 4_000
MAX_SEARCH_WORDS = 20
MAX_SEARCH_CONDITIONS = 200
MAX_SEARCH_DEPTH = 20
MAX_EXPORTED_ROWS = 500_000

MAX_EVENT_FILE_BYTES = 512 * 2**20
MAX_EVENT_PAIRS = 250_000
"""Of an input and an output. Each can become an edge."""
MAX_EVENT_REQUEST_BYTES = 32 * 2**20
"""Also once it is unzipped."""
MAX_REQUEST_BYTES = 2**20
"""Of any other request but a contract. FastAPI parses such a body before it asks who sent it."""
MAX_PARAMETER_LENGTH = 4_000
MAX_LISTED_ITEMS = 1_000

SHOWN_ROWS, MAX_SHOWN_ROWS = 5, 100
"""Of the rows that fail one check: by default, and at most."""
