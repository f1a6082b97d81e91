"""Takes findings from agent transcripts."""
