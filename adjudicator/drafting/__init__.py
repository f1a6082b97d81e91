"""Has a model write the edit for false claims. The user still approves it."""
