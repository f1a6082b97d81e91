"""Settings, folders, locks, consent and output: what every other part of `observerd` builds on."""
