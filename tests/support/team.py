"""With OPATLAS_TEST_TEAM=1, the tests run on PostgreSQL and Redis."""

import atexit
import os
from contextlib import ExitStack
from functools import cache

ON_TEAM_SET_UP = os.environ.get("OPATLAS_TEST_TEAM") == "1"


@cache
def shared_services():
    from tests.support.services import Postgres, Redis

    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(Postgres()), stack.enter_context(Redis())


def new_set_up():
    """The variables that give an installation an empty database and broker."""
    if not ON_TEAM_SET_UP:
        return {"DATABASE_URL": "", "REDIS_URL": ""}
    postgres, redis = shared_services()
    return {"DATABASE_URL": postgres.new_url(), "REDIS_URL": redis.new_url()}
