"""The compiled path from a soup to its census."""
