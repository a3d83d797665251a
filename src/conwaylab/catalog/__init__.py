"""Well-known patterns, by name."""
