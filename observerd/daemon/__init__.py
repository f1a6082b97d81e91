"""The long-running process and its worker."""
