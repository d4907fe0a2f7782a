"""The data that a contract is tested on, wherever it lies, as relations and their fields."""
