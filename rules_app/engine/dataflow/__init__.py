"""The language of dataflow rules. Its text is parsed, and never executed."""
