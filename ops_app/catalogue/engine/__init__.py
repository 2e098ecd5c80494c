"""What an operator definition means."""
