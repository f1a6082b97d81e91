"""The schema, as numbered steps. A released step never changes: add a new one."""
