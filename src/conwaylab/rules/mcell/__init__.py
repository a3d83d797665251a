"""The rules of Mirek's Cellebration (MCell), translated into rules of our own families.

MCell calls a family of rules a *game*. `games` lists those that we can run. `binary` translates the
games in which a cell is born or survives, and `tables` those that list every state's next state.
"""
