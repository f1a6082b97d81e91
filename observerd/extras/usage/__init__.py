"""What agents were really sent, from their transcripts or from captured requests."""
