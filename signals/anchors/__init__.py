"""What a claim names, and in what spirit. Pure text: nothing here reads a repository."""
