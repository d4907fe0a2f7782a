"""CSV, TSV, JSON Lines and Parquet, on disk or in object storage."""
