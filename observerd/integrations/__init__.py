"""What observerd adds to the coding agents: the session notice, the end-of-turn check and the skill."""
