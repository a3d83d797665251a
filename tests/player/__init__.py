"""Tests of playback, editing, undo and autosaves, without a screen."""
