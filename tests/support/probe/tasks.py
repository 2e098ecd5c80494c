import time
from pathlib import Path

from dashboard.files.problems import InputError
from dashboard.jobs.kinds import JobKind, job_kinds
from dashboard.jobs.lifecycle import enqueue
from dashboard.jobs.models import Job


class ProbeJob(JobKind):
    name = "probe"
    label = "Probe"

    def run(self, job, progress):
        if trail := job.params.get("trail"):
            with Path(trail).open("a") as file:
                file.write(f"{job.pk}\n")
        deadline = time.monotonic() + job.params.get("seconds", 0)
        while time.monotonic() < deadline:
            progress(1, 2, "halfway")
            time.sleep(0.02)
        if "refuse" in job.params:
            raise InputError(job.params["refuse"], "probe.txt", 3)
        return job.params.get("number", 0) ** 2

    def save(self, job, result):
        # A row for each time that `save` takes effect.
        Job.objects.create(
            kind="receipt", title=str(job.pk), state=Job.State.SUCCEEDED, ended_at=job.created_at
        )
        job.result = {"square": result}
        for params in job.params.get("parts", []):
            enqueue(ProbeJob, "part", params, parent=job, queue=job.queue)

    def gather(self, job):
        super().gather(job)
        job.result = {"square": sum(part.result["square"] for part in job.parts.all())}

    def start_scheduled(self, schedule):
        return enqueue(ProbeJob, "scheduled", schedule.params)


job_kinds.add(ProbeJob())
