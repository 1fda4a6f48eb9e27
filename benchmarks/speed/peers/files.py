"""Reading and writing with each format's usual library. A reader gives samples x traces, as floats."""

from pathlib import Path

import numpy as np

from benchmarks.speed.inputs.axes import DT_NS, DX_M, DZT_HEADER_BYTES, SAMPLES
from benchmarks.speed.stopwatch import Work


def load_dzt(path: str) -> np.ndarray:
    """The least that a script must do to have the line. Each trace is contiguous."""
    data = np.fromfile(path, "<u2", offset=DZT_HEADER_BYTES).reshape(-1, SAMPLES).astype(np.float32)
    data -= 32768
    data[:, :2] = data[:, 2:3]
    return data.T


def _samples(content: np.ndarray, trace_head_bytes: int, kind: str) -> np.ndarray:
    samples = content.reshape(-1, trace_head_bytes + SAMPLES * np.dtype(kind).itemsize)[:, trace_head_bytes:]
    return np.asarray(samples.view(kind), np.result_type(kind, np.float32)).T


def read_records(path: str, head_bytes: int, trace_head_bytes: int, kind: str) -> Work:
    """It is told the layout, and so parses no header, finds no marks and checks nothing."""
    return lambda: _samples(np.fromfile(path, np.uint8, offset=head_bytes), trace_head_bytes, kind)


def read_gpz(path: str) -> Work:
    from zipfile import ZipFile

    return lambda: _samples(np.frombuffer(ZipFile(path).read("line.dt1"), np.uint8), 128, "<i2")


def read_dzt(path: str) -> Work:
    from readgssi.dzt import readdzt

    return lambda: np.subtract(readdzt(path)[1][0], 32768, dtype=np.float32)


def read_with_impdar(path: str, kind: str) -> Work:
    from impdar.lib.load import load

    return lambda: load(kind, [path])[0].data.astype(np.float32)


def read_segy(path: str) -> Work:
    import segyio

    def work() -> np.ndarray:
        with segyio.open(path, ignore_geometry=True) as file:
            file.mmap()
            return file.trace.raw[:].T

    return work


def read_seg2(path: str) -> Work:
    import obspy

    return lambda: np.array([trace.data for trace in obspy.read(path, "SEG2")], np.float32).T


def read_hdf5(path: str, dataset: str) -> Work:
    import h5py

    return lambda: h5py.File(path)[dataset][:]


def read_npy(path: str) -> Work:
    return lambda: np.load(path)


def read_mat(path: str) -> Work:
    from scipy.io import loadmat

    return lambda: loadmat(path)


def read_csv(path: str) -> Work:
    return lambda: np.loadtxt(path, delimiter=",")


def read_picture(path: str) -> Work:
    from PIL import Image

    return lambda: np.subtract(np.asarray(Image.open(path)), 128, dtype=np.float32)


def write_hdf5(source: str) -> Work:
    import h5py

    data = load_dzt(source)

    def work() -> None:
        with h5py.File("line.h5", "w") as file:
            file["data"] = data

    return work


def write_segy(source: str) -> Work:
    import segyio

    traces = load_dzt(source).T
    return lambda: segyio.tools.from_array2D("line.sgy", traces, format=5, dt=round(1000 * DT_NS))


def write_npy(source: str) -> Work:
    data = load_dzt(source)
    return lambda: np.save("line.npy", data)


def write_csv(source: str) -> Work:
    data = load_dzt(source)
    return lambda: np.savetxt("line.csv", data, "%.9g", ",")


def write_dzt(source: str) -> Work:
    traces = load_dzt(source).T

    def work() -> None:
        stored = np.rint(traces * (32767 / np.abs(traces).max()) + 32768).astype("<u2")
        with Path("line.dzt").open("wb") as file:
            file.write(bytes(DZT_HEADER_BYTES))
            file.write(stored.data)

    return work


def _white(data: np.ndarray) -> float:
    return float(np.quantile(np.abs(data[:, :: max(data.shape[1] // 256, 1)]), 0.99))


def write_bare_png(source: str) -> Work:
    from PIL import Image

    data = load_dzt(source)

    def work() -> None:
        grey = np.clip(data * (127 / _white(data)) + 128, 0, 255).astype(np.uint8)
        Image.fromarray(grey).save("line.png", compress_level=1)

    return work


def write_figures(source: str, traces_each: int) -> Work:
    """B-scans with axes, of the size of ours."""
    from matplotlib.figure import Figure

    data = load_dzt(source)

    def work() -> None:
        white = _white(data)
        for start in range(0, data.shape[1], traces_each):
            figure, part = (
                Figure(figsize=(14, 5.5), layout="constrained"),
                data[:, start : start + traces_each],
            )
            extent = (start * DX_M, (start + part.shape[1]) * DX_M, SAMPLES * DT_NS, 0)
            ax = figure.add_subplot(xlabel="Distance (m)", ylabel="Time (ns)")
            ax.imshow(part, cmap="gray", vmin=-white, vmax=white, aspect="auto", extent=extent)
            figure.savefig(f"line-{start}.png", dpi=120)

    return work
