"""Rule tables and trees, whose fates are looked up: a grid, and a base case for HashLife."""
