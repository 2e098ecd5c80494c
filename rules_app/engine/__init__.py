"""Rule files, inheritance, patterns, trace readers and the matcher."""
