"""Measures the observer: its speed, and the size of its requests and its memory."""
