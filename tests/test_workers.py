import os
import signal
import time

import jax
import joblib
import psutil
from jax._src.lru_cache import LRUCache

from recovery.jax_settings import drop_unfinished_kernels
from recovery.workers import in_workers


def test_the_callers_own_joblib_keeps_working():
    def own():
        return joblib.Parallel(2)(joblib.delayed(abs)(x) for x in (-1, -2))

    assert own() == [1, 2]
    assert dict(in_workers(abs, [-3, -4], 2)) == {-3: 3, -4: 4}
    assert own() == [1, 2]


def test_workers_are_kept_between_calls():
    first, second = (dict(in_workers(lambda _: os.getpid(), [0], 1)) for _ in range(2))
    assert first == second != {0: os.getpid()}


def test_a_worker_killed_while_idle_is_replaced():
    ((_, first),) = in_workers(lambda _: os.getpid(), [0], 1)
    os.kill(first, signal.SIGKILL)
    while psutil.pid_exists(first):
        time.sleep(0.05)
    assert dict(in_workers(abs, [-1], 1)) == {-1: 1}


def test_a_workers_loops_are_compiled_whole(monkeypatch):
    def compiled(_):
        loop = jax.jit(lambda n, x: jax.lax.fori_loop(0, n, lambda _, y: jax.numpy.exp(-y), x))
        return loop.lower(3, jax.numpy.ones(2**13)).compile().as_text()

    monkeypatch.delenv("XLA_FLAGS")
    # No other test has three workers, so these are new ones.
    ((_, text),) = in_workers(compiled, [0], 3)
    assert "xla_cpu_small_call" in text or jax.default_backend() != "cpu"


def test_a_kill_while_writing_does_not_end_the_cache(tmp_path):
    cache = LRUCache(str(tmp_path), max_size=100)
    cache.put("whole", b"kernel")
    (tmp_path / "cut-cache").write_bytes(b"ker")
    drop_unfinished_kernels(tmp_path)
    cache.put("cut", b"kernel")
    assert cache.get("cut") == cache.get("whole") == b"kernel"
