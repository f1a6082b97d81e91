"""Runs the daemon under systemd or launchd."""
