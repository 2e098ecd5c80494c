from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from dashboard.jobs.kinds import chores
from dashboard.jobs.models import Process
from dashboard.jobs.retention import prune_jobs
from dashboard.storage import delete_abandoned_scratch


def forget_dead_processes() -> None:
    Process.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()


def clear_expired_sessions() -> None:
    call_command("clearsessions")


chores.add(forget_dead_processes, clear_expired_sessions, delete_abandoned_scratch, prune_jobs)
