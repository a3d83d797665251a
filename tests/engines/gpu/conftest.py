"""The fixtures that only the GPU's tests share."""

from dataclasses import replace

import pytest

from conwaylab.engines import registry
from conwaylab.engines.gpu import kind
from conwaylab.engines.protocol import Forecast


@pytest.fixture
def eager_auto(monkeypatch):
    """Make sure that `auto` chooses the GPU for any board."""
    eager = replace(kind.GPU, is_offered=lambda _: True, forecast=lambda _: Forecast(1e99, 0))
    monkeypatch.setattr(registry, "ENGINES", [*registry.ENGINES[:-1], eager])
    monkeypatch.setattr(registry, "_MIN_ENGINE_SOUP_CELLS", 1)
