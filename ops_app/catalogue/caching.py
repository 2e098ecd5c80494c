"""Caches what is computed from whole releases, keyed on their content."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, TypeVarTuple

from dashboard.caching import peek, put
from ops_app.catalogue.models import Release

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

Key = tuple[object, ...]


def cached_by_content(compute: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """For a function of releases and strings."""

    @wraps(compute)
    def cached(*arguments: *Arguments) -> Result:
        content = (each.digest if isinstance(each, Release) else each for each in arguments)
        key = (compute.__module__, compute.__name__, *content)
        try:
            result: Result = load(key)
        except KeyError:
            result = compute(*arguments)
            # If an import changed a release meanwhile, the result is not that of the key.
            if all(each.is_current() for each in arguments if isinstance(each, Release)):
                put(key, result)
        return result

    return cached


@lru_cache(12)  # unpickling an index or a porting report takes longer than rendering its page
def load(key: Key) -> Any:
    if (result := peek(key)) is None:
        raise KeyError(key)
    return result
