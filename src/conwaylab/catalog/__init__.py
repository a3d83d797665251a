"""Well-known patterns by name, and all the other ways to name a pattern."""
