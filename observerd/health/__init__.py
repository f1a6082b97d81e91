"""Memory health: hygiene, usage and other stores."""
