"""Values with fields inside them, read as columns of their own."""
