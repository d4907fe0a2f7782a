"""Files and databases as streams of Arrow batches, and the atomic publishing of files."""
