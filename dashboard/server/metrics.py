"""Prometheus metrics. They are read from rows, so every web process gives the same answer."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count, F, Min, Sum
from django.utils import timezone
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from dashboard.jobs.models import LONG, SHORT, Job, Process


class JobCollector(Collector):
    def collect(self) -> Iterator[Gauge]:
        jobs = Gauge("opatlas_jobs", "Jobs and their parts.", labels=["kind", "state"])
        seconds = Gauge("opatlas_job_seconds", "Time that they took.", labels=["kind", "state"])
        totals = Job.objects.order_by().values_list("kind", "state")
        for kind, state, count, took in totals.annotate(
            count=Count("pk"), took=Sum(F("ended_at") - F("started_at"))
        ):
            jobs.add_metric([kind, state], count)
            seconds.add_metric([kind, state], took.total_seconds() if took else 0)
        yield from (jobs, seconds)

        wait = Gauge(
            "opatlas_queue_wait_seconds", "Age of the oldest queued job.", labels=["queue"]
        )
        queued = Job.objects.filter(state=Job.State.QUEUED).order_by().values_list("queue")
        for queue, oldest in queued.annotate(oldest=Min("created_at")):
            wait.add_metric([queue], (timezone.now() - oldest).total_seconds())
        yield wait

        alive = list(Process.objects.alive())
        workers = Gauge("opatlas_workers", "Live workers.", labels=["queue"])
        counts = Counter({SHORT: 0, LONG: 0})
        counts.update(queue for process in alive for queue in process.queues)
        for queue, count in counts.items():
            workers.add_metric([queue], count)
        yield workers
        beats = sum(process.kind == Process.Kind.BEAT for process in alive)
        yield Gauge("opatlas_beats", "Live schedulers.", beats)


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(JobCollector())
    return generate_latest(registry)
