"""Many soups or boards at once, on threads or on a cluster.

The name is plural because importing a package `search` would hide the function `conwaylab.search`.
"""
