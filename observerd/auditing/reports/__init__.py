"""The forms in which an audit is printed."""
