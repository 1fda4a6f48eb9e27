"""What the figures were measured on."""

import platform
from importlib.metadata import version

from benchmarks.speed.bench import Bench
from benchmarks.speed.peers.installed import versions
from gpr_utils.cpus import cpu_count


def describe(bench: Bench) -> str:
    """This fails at once if a peer is missing."""
    peers = ", ".join(f"{name} {number}" for name, number in bench.peer(versions).facts["versions"].items())
    ours = ", ".join(f"{name} {version(name)}" for name in ("numpy", "onnxruntime", "torch"))
    system = f"{cpu_count()} cores, {platform.system()} on {platform.machine()}"
    return f"{system}, Python {platform.python_version()}, {ours}.\nPeers: {peers}."
