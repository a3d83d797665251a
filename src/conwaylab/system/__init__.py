"""All that differs between operating systems. It knows nothing of Life."""
