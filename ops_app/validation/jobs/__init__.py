"""What workers do for validation. Each kind of job stands beside the function that starts it."""
