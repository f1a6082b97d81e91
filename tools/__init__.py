"""Measurements and demonstrations that drive the installed `observerd` command."""
