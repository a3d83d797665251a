"""The `life` command. Its modules import the heavy layers only inside the commands."""
