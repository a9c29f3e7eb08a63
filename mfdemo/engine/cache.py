"""The one owner of things worked out from a value, so that the value itself stays plain."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

Owner = TypeVar("Owner")
Result = TypeVar("Result")


def remembered(work: Callable[[Owner], Result]) -> Callable[[Owner], Result]:
    """Keep `work(owner)` for as long as the owner lives. It must not refer back to the owner."""
    results: WeakKeyDictionary[Owner, Result] = WeakKeyDictionary()

    @wraps(work)
    def recall(owner: Owner) -> Result:
        found = results.get(owner)
        return results.setdefault(owner, work(owner)) if found is None else found

    return recall


@remembered
def notebook(owner: object) -> dict[Any, Any]:
    """For results that depend on more than their owner. The same rule holds for what it keeps."""
    return {}
