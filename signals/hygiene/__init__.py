"""Rules about notes that may be true and still do no good."""
