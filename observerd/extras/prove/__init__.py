"""Controlled experiments that show whether a memory store really forgot. The daemon never imports this."""
