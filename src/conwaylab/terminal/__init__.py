"""Front ends for the terminal: the prompt and the player."""
