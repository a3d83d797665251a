"""Rules from `.rule` files, as Golly has them: tables and trees of up to 256 states."""
