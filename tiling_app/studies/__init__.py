"""Each kind of study as rows and a job: how it starts, how it runs, and what it answered.

The engine's numerical modules are imported where they are called, so that the web process starts
without NumPy.
"""
