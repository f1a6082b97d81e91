"""The services and programs that can answer a question."""
