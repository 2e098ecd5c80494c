"""Pages and API routes through Django's test client. Each write is rolled back."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from http import HTTPStatus

from django.db import connection, transaction
from django.test import Client

from benchmarks.survey.bodies import arguments_for
from benchmarks.survey.timing import Clock, NotTimed, Timing, median_and_first
from dashboard.accounts.models import User
from dashboard.jobs.models import Job
from tests.support import routes
from tests.support.showroom import Showroom

GOAL_MS = 100
REPEATS = 3


class Visitor:
    def __init__(self, room: Showroom, clock: Clock) -> None:
        self.room, self.clock = room, clock
        self.client = Client(HTTP_HOST="localhost", raise_request_exception=False)
        user = User.objects.get(pk=room.values["user"])
        self.client.force_login(user, "dashboard.accounts.backends.RoleBackend")

    def reads(self, room: Showroom) -> Iterator[Timing | NotTimed]:
        for route in routes.page_routes():
            if route in routes.UNUSED:
                yield NotTimed(route, "a part of Django's admin that nothing leads to")
            elif route not in routes.ACTIONS:
                yield self.time("Pages", f"GET {route}", room)
        for operation in routes.api_operations():
            if operation.startswith("GET "):
                yield self.time("API", operation, room)

    def writes(self) -> Iterator[Timing | NotTimed]:
        for route in sorted(routes.ACTIONS):
            yield self.time("Pages", f"POST {route}", self.room)
        for operation in routes.api_operations():
            if not operation.startswith("GET "):
                yield self.time("API", operation, self.room)

    def time(self, group: str, operation: str, room: Showroom) -> Timing | NotTimed:
        try:
            url = room.url(operation.split()[1])
        except KeyError as missing:
            return NotTimed(operation, f"the showroom has no {missing}")
        statuses: list[int] = []
        queries: list[str] = []

        def request() -> None:
            queries.clear()
            statuses.append(self.request(operation, url))

        def count(execute: Callable[..., object], sql: str, *args: object) -> object:
            queries.append(sql)
            return execute(sql, *args)

        with connection.execute_wrapper(count):
            times = median_and_first(request, REPEATS, self.clock)
        if max(statuses) >= HTTPStatus.BAD_REQUEST:
            return NotTimed(operation, f"answered {max(statuses)}")
        return Timing(group, operation, *times, GOAL_MS, len(queries))

    def request(self, operation: str, url: str) -> int:
        method = operation.split()[0]
        if method == "GET":
            response = self.client.get(url, follow=True)
            response.getvalue()  # reads a streamed file to its end
            return response.status_code
        cookies = deepcopy(self.client.cookies)
        with transaction.atomic():
            if "/retry" in url:  # only a job that failed can be tried again
                Job.objects.filter(pk=self.room.values["jobs"]).update(state=Job.State.FAILED)
            send = getattr(self.client, method.lower())
            response = send(url, **arguments_for(operation, self.room.folder))
            transaction.set_rollback(True)
        self.client.cookies = cookies  # signing out is rolled back too
        return response.status_code
