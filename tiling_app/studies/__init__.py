"""Each kind of study as rows and a job: how it starts, how it runs, and what it answered."""
