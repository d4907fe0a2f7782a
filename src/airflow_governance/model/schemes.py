"""The schemes of files' URIs."""

USUAL_SCHEMES = {"s3a": "s3", "s3n": "s3", "gcs": "gs", "local": "file"}
"""Other spellings, which must not make another dataset of the same file."""
