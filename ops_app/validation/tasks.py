from dashboard.jobs.kinds import chores, job_kinds
from ops_app.validation.jobs.cases import CaseJob
from ops_app.validation.jobs.data import DataJob
from ops_app.validation.jobs.notices import NoticeJob, resend_failed_notices
from ops_app.validation.jobs.retention import expire_tensors
from ops_app.validation.jobs.runs import RunJob

job_kinds.add(RunJob(), CaseJob(), DataJob(), NoticeJob())
chores.add(expire_tensors, resend_failed_notices)
