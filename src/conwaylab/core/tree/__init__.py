"""The quadtree inside a Pattern."""
