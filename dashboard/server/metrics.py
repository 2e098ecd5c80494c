"""Prometheus metrics. They are read from rows, so every web process gives the same answer."""

from collections.abc import Iterator

from django.db.models import Count, F, Sum
from django.utils import timezone
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from dashboard.jobs.models import Job, Process
from dashboard.jobs.queues import queues
from dashboard.server.health import broker_answers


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
        workers = Gauge("opatlas_workers", "Live workers.", labels=["queue"])
        now = timezone.now()
        for queue in queues():
            wait.add_metric([queue.name], (now - (queue.waiting_since or now)).total_seconds())
            workers.add_metric([queue.name], queue.workers)
        yield from (wait, workers)

        beats = Process.objects.alive().filter(kind=Process.Kind.BEAT).count()
        yield Gauge("opatlas_beats", "Live schedulers.", beats)
        yield Gauge("opatlas_broker_up", "1 if the broker answers.", int(broker_answers()))


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(JobCollector())
    return generate_latest(registry)
