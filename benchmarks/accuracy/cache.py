"""References kept on disk, so that a second sweep costs only the service's time."""

import hashlib
import json
from functools import cache
from pathlib import Path

from flint import arb, ctx

from benchmarks.accuracy.data_types import REGISTRY, entry_for
from benchmarks.accuracy.marginal import Reference

DIRECTORY = Path(__file__).parents[2] / ".cache" / "accuracy"
STORED_DIGITS = 340  # leaves 40 decimals of the lowest log that the service reports


def cached_reference(request: dict) -> dict[str, Reference]:
    key = _method_digest() + json.dumps(request, sort_keys=True)
    path = DIRECTORY / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
    if not path.exists():
        stored = {
            name: [None if log is None else log.mid().str(STORED_DIGITS, radius=False), *rest]
            for name, (log, *rest) in REGISTRY[entry_for(request)].reference(request).items()
        }
        DIRECTORY.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave half a file under the real name.
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps(stored))
        partial.replace(path)
    with ctx.workdps(STORED_DIGITS):
        return {
            name: Reference(None if log is None else arb(log).mid(), *rest)
            for name, (log, *rest) in json.loads(path.read_text()).items()
        }


@cache
def _method_digest() -> str:
    """Changes with the code that makes references, so that none goes stale."""
    others = ("__main__", "sweep", "verdict")
    sources = sorted(path for path in Path(__file__).parent.rglob("*.py") if path.stem not in others)
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
