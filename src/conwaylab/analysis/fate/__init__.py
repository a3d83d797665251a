"""Following a pattern through time, to say what becomes of it."""
