"""Reading text files, and comparing texts."""
