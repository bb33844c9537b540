"""The one way to the service. Every request is safe to send again."""

import json
import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import httpx

from bayesevidence.errors import UnreachableError, error_in

_AGAIN = (502, 503, 504)
_LONGEST_WAIT = 30.0


def plain(value: Any) -> Any:
    """Arrays, series and data frames as JSON's lists and objects. NaN is a missing value within a list only."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if hasattr(value, "columns"):
        return {str(name): plain(value[name]) for name in value.columns}
    if hasattr(value, "isna"):  # pandas has missing values of several types
        return [None if is_missing else plain(each) for each, is_missing in zip(value, value.isna(), strict=True)]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, bytes | set):
        return [None if isinstance(each, float) and math.isnan(each) else each for each in map(plain, value)]
    raise TypeError(f"A {type(value).__name__} cannot be sent. Give numbers, text, lists or dicts.")


def as_json(value: Any) -> str:
    # The service names the field of a NaN or an infinity, which Python's encoder would not.
    return json.dumps(plain(value), separators=(",", ":"))


@dataclass(frozen=True)
class Transport:
    url: str
    key: str | None = field(repr=False)
    timeout: float
    retries: int

    @cached_property
    def http(self) -> httpx.Client:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=httpx.Timeout(self.timeout, connect=10))

    def __reduce__(self) -> tuple[Any, ...]:
        """Without its connections, so that it can travel to other processes."""
        return type(self), (self.url, self.key, self.timeout, self.retries)

    def post(
        self, analysis: str, body: bytes, media_type: str, query: Mapping[str, str], accept: str = "*/*"
    ) -> httpx.Response:
        headers = {"Content-Type": media_type, "Accept": accept}
        for attempt in range(self.retries + 1):
            is_last, wait = attempt == self.retries, 0.1 * 2**attempt
            try:
                response = self.http.post(f"/v1/{analysis}", content=body, params=query, headers=headers)
            except httpx.TransportError as error:
                if is_last or not isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError):
                    raise UnreachableError(f"No answer from {self.http.base_url.netloc.decode()}: {error!r}") from error
            else:
                if response.is_success:
                    return response
                if is_last or response.status_code not in _AGAIN:
                    raise error_in(response)
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    wait = max(wait, int(asked))
            time.sleep(min(wait, _LONGEST_WAIT))
        raise ValueError("`retries` cannot be negative.")
