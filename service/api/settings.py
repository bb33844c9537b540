"""What an operator may set, read from the environment and checked at start."""

import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from service.processes import usable_cores

PREFIX = "BAYES_EVIDENCE_"
MAX_WORK_SECONDS = 120
"""What the timeouts in the nginx and Compose files allow for."""


class SettingsError(Exception):
    """A line for each setting that cannot be used, with its cure."""


def _integer(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", text) or not least <= int(text) <= most:
            raise ValueError(f"Give a whole number from {least} to {most}.")
        return int(text)

    return parse


def _host(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]+|[0-9A-Fa-f.]*(:[0-9A-Fa-f.]*){2,7}", text):
        raise ValueError("Give a name or an address with no port, such as 127.0.0.1, 0.0.0.0 or ::1.")
    return text


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("Give true or false.")
    return text.lower() == "true"


def _keys(text: str) -> tuple[str, ...]:
    keys = tuple(key.strip() for key in text.split(","))
    if not all(re.fullmatch(r"[A-Za-z0-9._~+/-]{16,}=*", key) for key in keys):
        raise ValueError(
            "Give keys of at least 16 letters, digits or ._~+/- with commas between them, "
            "as from `openssl rand -hex 24`. To need no key, unset the variable."
        )
    return keys


def _origins(text: str) -> tuple[str, ...]:
    origins = tuple(origin.strip().lower() for origin in text.split(","))
    if not all(re.fullmatch(r"https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?", origin) for origin in origins):
        raise ValueError(
            "Give origins such as https://lab.example.org, with commas between them and no path, final slash or *."
        )
    # Browsers leave a default port out.
    return tuple(origin.removesuffix(":443" if origin.startswith("https:") else ":80") for origin in origins)


_PARSERS: dict[str, Callable[[str], Any]] = {
    "host": _host,
    "port": _integer(1, 65535),
    "workers": _integer(1, 1024),
    "api_keys": _keys,
    "cors_origins": _origins,
    "heavy_requests": _integer(1, 8),
    "work_seconds": _integer(1, MAX_WORK_SECONDS),
    "upload_seconds": _integer(1, 3600),
    "log_requests": _boolean,
}
VARIABLES = {PREFIX + name.upper(): name for name in _PARSERS}


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = field(default_factory=usable_cores)
    api_keys: tuple[str, ...] = field(default=(), repr=False)
    cors_origins: tuple[str, ...] = ()
    heavy_requests: int = 2
    work_seconds: int = 60
    upload_seconds: int = 120
    log_requests: bool = True
    # These two have no environment variable.
    idle_seconds: int = 75  # longer than the 60 s for which load balancers commonly reuse a connection
    upload_bytes: int = 2**29  # of all the large bodies in one worker

    @classmethod
    def read(cls, environment: Mapping[str, str], **options: object) -> Self:
        """Command-line `options` that are not None win. Messages never quote a value, which may be a secret."""
        given: dict[str, tuple[str, str]] = {}
        faults = []
        for variable, text in sorted(environment.items()):
            if variable in VARIABLES:
                # Empty keys are most likely a secret that failed to arrive, and must not open the service.
                if text.strip() or VARIABLES[variable] == "api_keys":
                    given[VARIABLES[variable]] = variable, text.strip()
            elif variable.startswith(PREFIX):
                (nearest,) = difflib.get_close_matches(variable, VARIABLES, n=1, cutoff=0)
                faults.append(f"{variable}: There is no such setting. Unset it, or did you mean {nearest}?")
        given |= {name: (f"--{name}", str(value)) for name, value in options.items() if value is not None}
        values = {}
        for name, (source, text) in given.items():
            try:
                values[name] = _PARSERS[name](text)
            except ValueError as error:
                faults.append(f"{source}: {error}")
        if faults:
            raise SettingsError("\n".join(faults))
        return cls(**values)
