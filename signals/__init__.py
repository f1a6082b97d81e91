"""All that needs no model: notes, anchors, git, rules and the suspicion score."""
