"""The extensions of files' names."""

WORKBOOK_EXTENSIONS = ("xlsx", "xlsm", "xls", "xlsb", "ods")
EXTENSIONS = {
    "csv": ("csv",),
    "tsv": ("tsv", "tab"),
    "jsonl": ("jsonl", "ndjson", "json"),
    "xlsx": WORKBOOK_EXTENSIONS,
    "parquet": ("parquet", "pq"),
    "text": ("txt", "text", "md", "markdown", "log"),
}
"""By the name of the format."""
OTHER_DATA_EXTENSIONS = ("avro", "orc", "arrow", "feather", "xml", "dat", "psv", "zip")
"""They name no format that is read here, but other tasks write such files."""
