"""Running and looking after an installation."""
