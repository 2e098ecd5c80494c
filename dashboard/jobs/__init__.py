"""Background work of every kind: one model, one runner, one schedule."""
