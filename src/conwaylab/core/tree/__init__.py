"""The quadtree in which a large Pattern stores its cells.

Read `quadtree.py` first: it explains the data layout, and builds trees. `queries.py` reads a tree,
`algebra.py` makes new trees from old ones, and `matching.py` finds and stamps small shapes.
"""
