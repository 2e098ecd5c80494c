"""An app with a job kind that sleeps, fails or splits on demand, for testing the job system."""
