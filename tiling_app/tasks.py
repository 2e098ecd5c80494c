from dashboard.jobs.kinds import job_kinds
from tiling_app.studies.solves import SolveJob

job_kinds.add(SolveJob())
