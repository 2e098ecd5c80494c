from datetime import timedelta

import msgspec
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dashboard.files.problems import InputError
from dashboard.jobs.kinds import JobKind, chores, job_kinds
from dashboard.jobs.models import Job
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from rules_app.advisor.models import Analysis

KEEP_ANALYSES = timedelta(days=30)


def compute_report(analysis: Analysis, progress: Progress = no_progress) -> str:
    from rules_app.advisor.engine.findings import advise  # it loads NumPy

    report = advise(analysis.trace.load(), analysis.revision.rulebook, analysis.versions, progress)
    return msgspec.json.encode(report).decode()


class AnalysisJob(JobKind[str]):
    name = "analysis"
    label = _("Trace analysis")

    def run(self, job: Job, progress: Progress) -> str:
        analysis = Analysis.objects.filter(pk=job.params["analysis"]).first()
        if analysis is None:
            raise InputError(say("the trace has been deleted"))
        return compute_report(analysis, progress)

    def save(self, job: Job, result: str) -> None:
        Analysis.objects.filter(pk=job.params["analysis"]).update(report_json=result)


def delete_old_analyses() -> None:
    """Nothing is lost: a link names the inputs, from which the same report is made again."""
    Analysis.objects.filter(created_at__lt=timezone.now() - KEEP_ANALYSES).delete()


job_kinds.add(AnalysisJob())
chores.add(delete_old_analyses)
