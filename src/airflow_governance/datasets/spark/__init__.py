"""Files whose rows are read by the executors of a Spark cluster. `dataset` and `parts` import no pyspark."""
