"""Everything that raises alerts. `registry.py` lists the checks."""
