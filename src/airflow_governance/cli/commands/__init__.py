"""What each command does. A function is named after its command: `key rotate` is `key_rotate`."""
