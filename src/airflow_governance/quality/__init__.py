"""Statistics and checks as SQL, run where the data lives."""
