"""Who may do what: users, roles, API tokens and sign-in."""
