from dashboard.jobs.kinds import chores, job_kinds
from ops_app.validation.tasks.cases import CaseJob
from ops_app.validation.tasks.data import DataJob
from ops_app.validation.tasks.notices import NoticeJob, resend_failed_notices
from ops_app.validation.tasks.retention import expire_tensors
from ops_app.validation.tasks.runs import RunJob
from ops_app.validation.tasks.shrinking import ShrinkJob

job_kinds.add(RunJob(), CaseJob(), DataJob(), NoticeJob(), ShrinkJob())
chores.add(expire_tensors, resend_failed_notices)
