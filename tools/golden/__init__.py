"""Score a checker of agent notes on the golden set."""
