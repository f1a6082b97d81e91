"""What the rules can ask about a repository, each answer worked out once."""
