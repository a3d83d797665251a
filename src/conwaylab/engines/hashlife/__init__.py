"""The HashLife engine: a quadtree whose nodes remember their future."""
