"""The player's state for LifeViewer scripts, which are the `[[ ]]` commands in forum posts.

`active_script.py` holds the script of the open world. The player's `viewing.py` obeys its commands
for the view, and `playback.py` obeys those for the speed, for stopping and for looping.
"""
