"""Finds the stage at which memory failed, in a project's history or in benchmark records."""
