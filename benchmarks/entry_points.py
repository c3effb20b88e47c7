"""Every command and Python function on a small study, from nothing and then again.

A cold command starts with no compiled kernels, and a warm one finds them on disk. In Python the
first call finds them on disk, and the second in its workers. Each writes to a new folder.
"""

import os
import shutil
import tempfile
import time
from pathlib import Path

from studies import PILOT, seconds_of

import recovery

KEYS = {
    "run": {},
    "fit": {"guess": 0.1, "lag_unit": "minutes"},
    "design": {"analyses": "group"},
    "plan": {"analyses": "individual"},
}


def timed(function, *arguments, **keys):
    start = time.perf_counter()
    function(*arguments, **keys)
    return time.perf_counter() - start


def row(name, *seconds):
    print(f"| `{name}` | {' | '.join(f'{x:.1f}' if x else '' for x in seconds)} |", flush=True)


def main(scratch):
    print("| seconds | cold command | warm command | first call | second call |")
    print("|---|--:|--:|--:|--:|")
    (cache := scratch / "cache").mkdir()
    os.environ["JAX_COMPILATION_CACHE_DIR"] = str(cache)
    for name, keys in KEYS.items():
        source = [PILOT] * (name == "fit")
        arguments = [name, *source, *(f"{key}={value}" for key, value in keys.items())]
        own = {"JAX_COMPILATION_CACHE_DIR": str(scratch / f"cache-{name}")}
        commands = [seconds_of(scratch, *arguments, f"output={name}{i}", **own) for i in (0, 1)]
        shutil.copytree(scratch / f"cache-{name}", cache, dirs_exist_ok=True)
        call = getattr(recovery, name)
        outputs = [scratch / f"{name}{i}" for i in (2, 3)]
        row(
            name,
            *commands,
            *(timed(call, *source, **keys, output=x, progress=False) for x in outputs),
        )

    folder = scratch / "run0"
    row("status", None, seconds_of(scratch, "status", folder), *twice(recovery.status, folder))
    command = seconds_of(scratch, "replay", folder, "generator=power")
    row("replay", None, command, *twice(recovery.replay, folder, generator="power"))
    row("report", None, seconds_of(scratch, "report", folder), None, None)
    row("figures", None, None, *twice(recovery.figures, folder))
    row("open_results", None, None, *twice(lambda: recovery.open_results(folder).load()))
    row("load_study", None, None, *twice(recovery.load_study, "cohen2008"))


def twice(function, *arguments, **keys):
    return [timed(function, *arguments, **keys) for _ in range(2)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
