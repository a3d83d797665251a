"""Play, viewport, edits, undo and timeline, with no screen."""
