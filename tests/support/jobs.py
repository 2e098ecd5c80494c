from dashboard.jobs.lifecycle import claim
from dashboard.jobs.runner import run_claimed


def run_job(job_id, worker):
    """Runs one queued job in this process, out of its turn."""
    if job := claim(job_id, worker):
        run_claimed(job)
