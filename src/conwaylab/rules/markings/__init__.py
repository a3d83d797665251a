"""Golly's History, Super and Investigator rules, which add extra states to a two-state rule.

The extra states, or *markings*, record where cells have been, label them, or act as fixed
obstacles. Any two-state rule over 3×3 cells can have them, as in `LifeHistory`. Read `rule` first.
`schemes` defines how each state behaves, and `palettes` has the states' names and colours.
"""
