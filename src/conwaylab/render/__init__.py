"""Worlds as text, images, animations and plots."""
