"""The tests, in a folder for each package. `support` has the helpers that they share."""
