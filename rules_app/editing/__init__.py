"""The forms and admin views that change a rule set."""
