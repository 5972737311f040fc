"""What differs between computers: the limits of a container, and a damaged cache of kernels."""

import importlib.util
import os
import subprocess
import sys
from types import SimpleNamespace

import numba
import numpy as np
import psutil
import pytest
from scipy.sparse import save_npz

import momlit
from momlit.engine import resources
from momlit.engine.compiling import when_compiling
from momlit.engine.resources import free_memory
from momlit.engine.threads import count_threads
from momlit.mixture.generator import random_mixture, simulate
from momlit.moments.interface import check_dense_fits

GB = 10**9
UNLIMITED_V1 = 9223372036854771712


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    """Pretend to be on a host with 64 GB available, whose control groups have the given files."""
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=64 * GB))
    monkeypatch.setattr(resources, "CGROUPS", tmp_path / "groups")
    monkeypatch.setattr(resources, "MEMBERSHIP", tmp_path / "membership")

    def write(membership, files):
        (tmp_path / "membership").write_text(membership)
        for name, content in files.items():
            (tmp_path / "groups" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "groups" / name).write_text(f"{content}\n")

    return write


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/\n", {"memory.max": 4 * GB, "memory.stat": f"anon {GB}\nfile {3 * GB}"}, 3),
        ("0::/\n", {"memory.max": "max", "memory.stat": f"anon {GB}"}, 64),
        (
            "0::/job/step\n",
            {
                "job/memory.max": 8 * GB,
                "job/memory.stat": f"anon {2 * GB}",
                "job/step/memory.max": "max",
                "job/step/memory.stat": f"anon {GB}",
            },
            6,
        ),
        (
            "4:memory:/docker/abc\n1:cpu:/\n",
            {"memory/memory.limit_in_bytes": 2 * GB, "memory/memory.stat": f"total_rss {GB}"},
            1,
        ),
        (
            "4:memory:/\n",
            {"memory/memory.limit_in_bytes": UNLIMITED_V1, "memory/memory.stat": "total_rss 0"},
            64,
        ),
    ],
)
def test_free_memory_is_the_least_that_any_group_leaves(cgroups, membership, files, expected):
    cgroups(membership, files)
    assert free_memory() == expected * GB


def test_without_control_groups_the_host_counts(cgroups):
    assert free_memory() == 64 * GB


def test_an_array_that_only_the_host_could_hold_is_refused(cgroups):
    check_dense_fits(1000)
    cgroups("0::/\n", {"memory.max": 2 * GB, "memory.stat": "anon 0"})
    with pytest.raises(ValueError, match="2.0 GB are free"):
        check_dense_fits(1000)


def test_all_cores_means_those_that_the_process_is_granted(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda _: 3)
    monkeypatch.setattr(os, "getpid", lambda: -1)  # a process that has not counted them yet
    assert [count_threads(n_jobs) for n_jobs in (-1, -2, -9, 8)] == [3, 2, 1, 8]


KERNEL = """from momlit.engine.compiling import kernel, reads

@kernel(reads("float64"))
def first(values):
    return values[0]
"""


@pytest.mark.parametrize(("suffix", "length"), [("nbi", 0), ("nbi", 40), ("nbc", 0), ("nbc", 300)])
def test_a_damaged_cache_is_written_again(tmp_path, monkeypatch, suffix, length):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "one_kernel.py").write_text(KERNEL)
    spec = importlib.util.spec_from_file_location("one_kernel", tmp_path / "one_kernel.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "one_kernel", module)

    def compiles():
        heard = []
        with when_compiling(lambda: heard.append(True)):
            spec.loader.exec_module(module)
        assert module.first(np.array([7.0])) == 7
        return bool(heard)

    assert compiles()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:length])
    assert compiles() and not compiles()


def test_a_processor_with_short_registers_finds_the_same_topics(tmp_path):
    counts = simulate(random_mixture(20, 600), np.arange(3000) % 90, alpha0=0.5)
    save_npz(tmp_path / "counts.npz", counts)
    script = """
import momlit, numpy, scipy.sparse, momlit.engine.simd
assert momlit.engine.simd.LANES == 8
counts = scipy.sparse.load_npz("counts.npz")
numpy.save("shares.npy", momlit.LDA(20).fit_transform(counts))
"""
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | generic, check=True
    )
    expected = momlit.LDA(20).fit_transform(counts)
    np.testing.assert_allclose(np.load(tmp_path / "shares.npy"), expected, atol=1e-3)


def test_the_limit_on_blas_holds_for_libraries_that_are_imported_later():
    script = """
from threadpoolctl import threadpool_info
from momlit.engine.threads import serial_blas
with serial_blas():
    import scipy.linalg
    assert {x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas"} <= {1}
"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
