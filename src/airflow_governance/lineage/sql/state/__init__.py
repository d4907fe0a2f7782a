"""What is known of a connection's tables at each point of a script."""
