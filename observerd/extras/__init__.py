"""Side products: `prove`, `diagnose` and `usage`. The core imports none of them."""
