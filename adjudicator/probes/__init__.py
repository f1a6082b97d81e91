"""Read-only measurements of one commit, which the model asks for and the code makes."""
