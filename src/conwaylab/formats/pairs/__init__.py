"""Lists of coordinates, as courses, interviews and programs give them."""
