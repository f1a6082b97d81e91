"""One audit: notes to claims to alerts."""
