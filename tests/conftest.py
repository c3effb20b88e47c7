from pathlib import Path

import hypothesis
import pytest

from recovery.jax_settings import set_up_jax

set_up_jax()
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Reference values and published data, which may not be redistributed with the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the shared folder of reference values and data is absent")
    return folder
