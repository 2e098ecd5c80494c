"""From files to one text with no comments, directives or macros left in it."""
