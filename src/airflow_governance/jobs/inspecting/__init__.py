"""Finding out what a dataset holds, which every job that reads one starts with."""
