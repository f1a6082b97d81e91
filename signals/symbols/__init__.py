"""Names in source code: which are defined, and which survive only in comments."""
