"""Where and how work is done. None of it changes a result."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from recovery.errors import InputError
from recovery.filenames import safe_name
from recovery.study.validation import Count, Settings, Text, Whole, listed, one_of
from recovery.units import to_lag

LAUNCHERS = {
    "local": "recovery.sweep.local:Local",
    "slurm": "recovery.sweep.slurm.launch:Cluster",
}
"""Each launcher's class, which is imported only when it is used."""

_CLOCK = re.compile(r"(\d+)-(\d+)(?::(\d+))?(?::(\d+))?|()(\d+):(\d+):(\d+)")
_MEMORY = re.compile(r"(\d+\.?\d*) *([mgt])i?b?", re.IGNORECASE)
# These sbatch options are how jobs are found, counted and resumed.
RESERVED_OPTIONS = (
    *("array", "job-name", "output", "error", "signal"),
    *("wrap", "nodes", "ntasks", "wait"),
)
_OWN_KEYS = {"mem": "launcher.memory", "time": "launcher.time", "cpus-per-task": "workers"}


def _minutes(value: Any) -> float:
    """From `2h`, or from Slurm's own forms: minutes, `H:MM:SS` or `D-HH:MM:SS`."""
    if clock := _CLOCK.fullmatch(str(value)):
        parts = clock.groups()[:4] if clock[1] else clock.groups()[4:]
        days, hours, minutes, seconds = (int(part or 0) for part in parts)
        return (days * 24 + hours) * 60 + minutes + seconds / 60
    try:
        return to_lag(re.sub(r"(?<=\d)m$", "min", str(value)), "minutes")
    except InputError:
        raise InputError(f"write a time such as 30min, 2h or 12:00:00, not {value}") from None


def _memory(value: Any) -> str:
    """In whole megabytes, as sbatch takes it."""
    if not (match := _MEMORY.fullmatch(str(value))) or not float(match[1]):
        raise InputError(f"write an amount with its unit, such as 4GB or 2500MB, not {value}")
    return f"{math.ceil(float(match[1]) * 1024 ** 'mgt'.index(match[2].lower()))}M"


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise InputError("must be one line of text")
    return text


def _sbatch_options(options: dict[str, Any]) -> dict[str, Any]:
    named = {key.lstrip("-").replace("_", "-"): value for key, value in options.items()}
    for key, value in named.items():
        if not re.fullmatch(r"[a-z][a-z-]+", key):
            raise InputError(f"'{key}' is not the long name of an sbatch option")
        if key in RESERVED_OPTIONS or key in _OWN_KEYS:
            cure = f"; use {_OWN_KEYS[key]}" if key in _OWN_KEYS else ""
            raise InputError(f"'{key}' is set by recovery{cure}")
        if key in ("cluster", "clusters"):
            raise InputError(f"squeue would not find the jobs; set SLURM_CLUSTERS={value} instead")
        if isinstance(value, dict | list) or not str(value).isprintable():
            raise InputError(f"'{key}' takes one line of text; put quotes around it")
    flags = {"true": True, "false": False}
    values = {k: flags.get(str(v).lower(), str(v)) for k, v in named.items() if v is not None}
    return {key: value for key, value in values.items() if value}


_Line = Annotated[Text, AfterValidator(_one_line)]
_Minutes = Annotated[float, BeforeValidator(_minutes)]


class LauncherSettings(Settings):
    kind: Annotated[str, one_of("launcher", LAUNCHERS)] = "local"
    partition: _Line | None = None
    account: _Line | None = None
    time: Annotated[_Minutes, Field(ge=1)] = 120
    """Each job's limit, in minutes."""
    memory: Annotated[str, BeforeValidator(_memory)] | None = None
    gpus: Annotated[Whole, Field(ge=0, le=64)] = 0
    max_jobs: Count = 100
    """The most that run at once."""
    job_length: Annotated[_Minutes, Field(gt=0)] = 2
    """Work is not divided into jobs shorter than this."""
    wait: bool = True
    options: Annotated[dict[str, Any], AfterValidator(_sbatch_options)] = Field(default={})
    setup: Annotated[list[Text], BeforeValidator(listed)] = Field(default=[])
    """Shell lines that each job runs first."""

    @property
    def remote(self) -> bool:
        """Whether jobs run on other machines, and not on this one's cores and GPUs."""
        return self.kind != "local"


def _launcher(value: Any) -> Any:
    if isinstance(value, LauncherSettings):
        return value.model_dump()
    if isinstance(value, Mapping) and value and not value.get("kind"):
        LauncherSettings.checked(value)
        raise InputError(
            f"'{next(iter(value))}' is a setting for a cluster; add launcher=slurm, or in a study "
            "file kind: slurm"
        )
    return {"kind": value} if isinstance(value, str) else value


class Shard(NamedTuple):
    number: int
    total: int

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"


def _shard(value: Any) -> Shard:
    text = "/".join(map(str, value)) if isinstance(value, tuple) else str(value)
    if not (match := re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)) or not int(match[2]):
        raise InputError(f"write I/N, such as 0/8 for the first of 8 parts, not {value}")
    if (shard := Shard(int(match[1]), int(match[2]))).number >= shard.total:
        raise InputError(f"parts count from 0, so the last is {shard.total - 1}/{shard.total}")
    return shard


class Execution(Settings):
    output: Path | None = None
    workers: Annotated[Count, Field(le=1024)] | None = None
    """Default: what the cores and memory of this process allow, or one for each GPU."""
    chunk_size: Count | None = None
    """The most replications that are computed and stored together."""
    launcher: Annotated[LauncherSettings, BeforeValidator(_launcher)] = Field(
        default_factory=LauncherSettings
    )
    shard: Annotated[Shard, BeforeValidator(_shard)] | None = None
    dry_run: bool = False

    @model_validator(mode="after")
    def _one_scheduler(self) -> Self:
        if self.shard and self.launcher.remote:
            raise InputError(
                f"launcher={self.launcher.kind} divides the work itself; leave out shard"
            )
        return self

    def folder(self, name: str, command: str) -> Path:
        default = Path("results", safe_name(name), command)
        return (self.output or default).expanduser()
