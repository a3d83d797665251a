"""Rules from Golly's `.rule` files, which describe any rule over 3×3 cells with up to 256 states.

Golly's older `.table` and `.tree` files are read too, each as a `.rule` file with one section.

Read `rule` first: it has the class, RuleTable. `sections` splits a file at its `@` headings.
`tables` (with `symmetries`) and `trees` parse the two ways to give the transitions, and `styles`
parses the states' names and colours. `search_path` finds and reads files, `loading` chooses among
them, and `built_in` has two rules that need no file.
"""
