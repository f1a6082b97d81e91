"""The load model: which notes each agent is sent, in what order, and where they are cut."""
