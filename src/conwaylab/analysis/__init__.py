"""What a pattern is, and what soups leave behind."""
