"""SQL in Spark, over rows that our own readers give on its executors."""
