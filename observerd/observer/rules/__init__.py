"""What a turn shows without a model."""
