"""One conversation with a model about a batch of claims."""
