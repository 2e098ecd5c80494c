"""Reading what users bring, and saying what is wrong with it. No Django here."""
