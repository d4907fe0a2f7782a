"""The schemes of files' URIs."""

FILE_SCHEMES = {"file", "s3", "s3a", "gs", "gcs", "abfs", "abfss", "wasbs", "adl", "hdfs", "dbfs", "sftp", "ftp", "oss"}
USUAL_SCHEMES = {"s3a": "s3", "s3n": "s3", "gcs": "gs", "local": "file"}
"""Other spellings, which must not make another dataset of the same file."""
