"""The review queue, and the edits that approval makes."""
