import pytest
from llvmlite import binding

from mlirnb.target import host

from helpers.machines import MACHINES

binding.initialize_all_targets()
binding.initialize_all_asmprinters()


@pytest.fixture
def pretend(monkeypatch):
    def to_be(name, **settings):
        triple, cpu, features = MACHINES[name]
        monkeypatch.setattr(binding, "get_process_triple", lambda: triple)
        monkeypatch.setattr(binding, "get_host_cpu_name", lambda: cpu)
        monkeypatch.setattr(binding, "get_host_cpu_features", lambda: features)
        for setting in ("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX"):
            monkeypatch.delenv(f"NUMBA_{setting}", raising=False)
        for setting, value in settings.items():
            monkeypatch.setenv(f"NUMBA_{setting}", value)
        host.processor.cache_clear()

    yield to_be
    host.processor.cache_clear()
