"""The values that every other layer shares: patterns, boards, rules and errors.

Read `pattern.py` first, for the immutable set of cells. `board.py` describes a bounded board,
`rule.py` has the interface of a rule, and `document.py` bundles the three together. `storage/` and
`tree/` hold a Pattern's cells, `operations/` has the functions on Patterns that users do not see,
and `validation/` checks users' arguments. Nothing here runs an engine or opens a file.
"""
