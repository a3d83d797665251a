"""The editor in a browser or a notebook, as a thin front end over the player."""
