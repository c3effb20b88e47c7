"""JAX as the kernels need it. Only workers are set up so, never the caller."""

import os
import platform
import warnings
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

_BACKEND_OPTIONS = (
    # A whole loop becomes one function, and not a list of small ones that are dispatched in turn.
    f"xla_cpu_small_while_loop_byte_threshold={2**40}",
    # Unrolled copies of a loop round differently, so a fit would depend on its place in a block.
    "xla_cpu_disable_loop_unrolling",
)
_XLA_FLAGS = (
    f"--xla_backend_extra_options={','.join(_BACKEND_OPTIONS)}",
    "--xla_cpu_prefer_vector_width=512",
)
_CACHE_BYTES = 2**27


def set_up_jax() -> None:
    """A process must call this before it first computes."""
    import jax

    # The user's own flags come last, and so win.
    os.environ["XLA_FLAGS"] = " ".join([*_XLA_FLAGS, os.environ.get("XLA_FLAGS", "")])
    # Handing each call to another thread costs more than a small kernel does.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    warnings.filterwarnings("ignore", ".*persistent compilation cache")
    named = os.environ.get("JAX_COMPILATION_CACHE_DIR")
    root = Path(named, "recovery") if named else platformdirs.user_cache_path("recovery")
    # Compiled kernels suit one kind of processor, hence one machine.
    jax.config.update("jax_compilation_cache_dir", str(folder := root / platform.node()))
    # With a limit, JAX also locks the cache. Each write reads every kernel's date, so it is low.
    jax.config.update("jax_compilation_cache_max_size", _CACHE_BYTES)
    with suppress(OSError):
        drop_unfinished_kernels(folder)


def drop_unfinished_kernels(folder: Path) -> None:
    """JAX writes a kernel and then its date, and stores no more once it meets one without."""
    with FileLock(folder / ".lockfile", timeout=10):
        names = {path.name for path in folder.iterdir()}
        for name in names:
            if name.endswith("-cache") and f"{name.removesuffix('-cache')}-atime" not in names:
                (folder / name).unlink()
