"""One rule to a file. A rule reads facts and returns signals."""
