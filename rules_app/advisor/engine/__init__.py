"""What rules have to say about a trace."""
