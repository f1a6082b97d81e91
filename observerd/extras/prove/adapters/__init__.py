"""The stores that can be tested. Each runs in a process of its own, behind the NDJSON protocol."""
