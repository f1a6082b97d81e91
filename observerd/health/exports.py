"""Audits another tool's memory store."""

from signals.foreign.detect import is_export

__all__ = ["is_export"]
