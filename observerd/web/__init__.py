"""The local review page: rendered on the server, with no build step and nothing from outside."""
