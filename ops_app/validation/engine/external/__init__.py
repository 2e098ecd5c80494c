"""Programs that an admin registered: golden scripts and device commands, each in a child."""
