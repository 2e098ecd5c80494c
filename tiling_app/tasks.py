from dashboard.jobs.kinds import job_kinds
from tiling_app.studies.calibrations import CalibrationJob
from tiling_app.studies.selections import SelectionJob
from tiling_app.studies.solves import SolveJob
from tiling_app.studies.sweeps import SweepJob, SweepPartJob

job_kinds.add(SolveJob(), SweepJob(), SweepPartJob(), SelectionJob(), CalibrationJob())
