"""The compiled path from any small pattern to its census."""
