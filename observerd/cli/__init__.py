"""The command line. A module here parses flags and prints; it imports the work when it runs."""
