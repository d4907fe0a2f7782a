"""What is known of words: lists of names and places, dictionaries, and spelling."""
