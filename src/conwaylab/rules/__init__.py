"""One module for each family of rules, each with its own parser. `registry` lists them."""
