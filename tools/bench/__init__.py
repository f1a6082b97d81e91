"""The speed benchmark: every figure beside its target, from one run."""
