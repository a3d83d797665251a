"""Writes a world as a standalone page: one HTML file that plays in a browser, without Python.

Start at `page.py`, which puts the file together from `page.html` and `settings.py`. `limits.py`
refuses what a page cannot play. `kernel.py` compiles the rule to WebAssembly, for the memory that
`layout.py` describes, and `rule_trees.py` turns a rule table into the tree that the kernel reads.

The page's JavaScript starts at `web/static/standalone/main.js`, beside the editor's code, which it
shares. `npm run bundle` makes the `.bundle` files here from it.
"""
