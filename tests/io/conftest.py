"""Small files of each format, built byte by byte from its layout and not by the code under test."""

import io
import struct
import zipfile

import numpy as np
import pytest
from scipy.io import savemat


def packed(size, *fields):
    block = bytearray(size)
    for offset, kind, *values in fields:
        struct.pack_into(kind, block, offset, *values)
    return bytes(block)


class Maker:
    """Each method writes one file (and its sidecar) holding `data`, samples x traces, and gives its path."""

    def __init__(self, folder):
        self.folder = folder
        self.data = np.random.default_rng(1).integers(-100, 100, (32, 12))

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def dzt(self, name="a.DZT", bits=16, antennas=(b"400MHz",), ranges=(16.0,), start=1024, per_m=50.0,
            words=(0, 0x6400), marks=(), position=0.0, per_mark=0.0):  # fmt: skip
        heads = b"".join(
            packed(
                1024, (0, "<4H", 0xFF, start, len(self.data), bits),
                (14, "<4f", per_m, per_mark, position, ns),
                (52, "<Hf", len(antennas), 6.5), (98, "14s", antenna),
            )
            for antenna, ns in zip(antennas, ranges, strict=True)
        )  # fmt: skip
        zero, kind = {8: (128, "u1"), 16: (32768, "<u2"), 32: (0, "<i4")}[bits]
        body = np.stack([self.data.T * (-1) ** c + zero for c in range(len(antennas))], axis=1)
        body[:, :, 0] = np.arange(len(body))[:, None]
        body[:, :, 1] = words[0]
        body[list(marks), 0, 1] = words[1]
        return self.file(
            name, heads.ljust(start * 1024 if start < 1024 else 0, b"\0") + body.astype(kind).tobytes()
        )

    RAD = (
        "SAMPLES:32\r\nFREQUENCY:2000.5\r\nDISTANCE FLAG:1\r\nTIME FLAG:0\r\nDISTANCE INTERVAL: 0.025\r\n"
        "ANTENNAS:500 MHz shielded\r\nANTENNA SEPARATION:0.18\r\nLAST TRACE:12\r\n"
    )

    def mala(self, name="a.rd3", rad=RAD, sidecar="a.rad"):
        self.file(sidecar, rad)
        return self.file(name, self.data.T.astype("<i4" if name.lower().endswith("7") else "<i2").tobytes())

    def impulseradar(self, bits=16, trigger="wheel"):
        self.file("a.iprh", f"DATA VERSION: {bits}\nSTART TIME: 09:57:56\nANTENNA: 800 MHz\nSAMPLES: 32\n"
                  f"FREQUENCY: 5000\nTRIG SOURCE: {trigger}\nUSER DISTANCE INTERVAL: 0.02\n"
                  "DISTANCE INTERVAL: 0.018\nCHANNELS: 2\n")  # fmt: skip
        return self.file("a.iprb", self.data.T.astype(f"<i{bits // 8}").tobytes())

    HD = (
        "1234\nA title\n2017-04-10\nNUMBER OF TRACES = 12\nNUMBER OF PTS/TRC = 32\nTOTAL TIME WINDOW = 12.8\n"
        "STEP SIZE USED = 0.5\nPOSITION UNITS = m\nNOMINAL FREQUENCY = 250.00\nANTENNA SEPARATION = 1\n"
    )

    def dt1(self, kind="<i2", hd=HD, step=0.5, marks=()):
        self.file("a.HD", hd)
        size = np.dtype(kind).itemsize
        return self.file("a.DT1", b"".join(
            packed(128, (0, "<3f", i + 1, i * step, len(trace)), (20, "<f", size), (96, "<f", i in marks))
            + trace.astype(kind).tobytes()
            for i, trace in enumerate(self.data.T)
        ))  # fmt: skip

    def gpz(self):
        """Two lines, the second with the opposite sign."""
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as project:
            for line in ("Lineset/LINE1", "Lineset/LINE2"):
                path = self.dt1()
                project.writestr(zipfile.ZipInfo(f"{line}.DT1"), path.read_bytes())
                project.writestr(zipfile.ZipInfo(f"{line.lower()}.hd"), self.HD)
                self.data = -self.data
        path.unlink()
        return self.file("a.GPZ", archive.getvalue())

    def ids(self, events=()):
        def record(content):
            return content.ljust(260, b"\0")

        def numbers(*values):
            return "".join(f"{value:16.6E}" for value in values).encode()

        self.data = np.random.default_rng(2).integers(-100, 100, (128, 12))
        head = record(b"V\3\0\0" + struct.pack("<H", 260))
        head += record(b"ATX\0" + numbers(0, -0.1, 0) + b"  900") + record(
            b"ARX\0" + numbers(0, 0.1, 0) + b"  900"
        )
        head += record(b"H\x15\4\0" + struct.pack("<11i", 0, 0, 0, 12, 128, *[0] * 6)
                       + numbers(2e8, 1e8, 32e-9, 32e-9, 260, 0.004, 0.01, 0.002, 0.05, 2e-9))  # fmt: skip
        tags = [b"R" + bytes([dict(events).get(i, 0), 0, 0]) for i in range(12)]
        return self.file(
            "a.dt",
            head + b"".join(t + d.astype("<i2").tobytes() for t, d in zip(tags, self.data.T, strict=True)),
        )

    def lte(self, bits=16, integers=False, mode=2):
        kind, values = ("<i", (50, 20, 75)) if integers else ("<f", (0.5, 20.0, 7.5))
        head = packed(
            1024, (0, "<4h", 256, 0, 32, bits), (18, kind, values[0]), (26, kind, values[1]), (30, "<h", 400),
            (54, kind, values[2]), (109, "<hB", 4, mode),
        )  # fmt: skip
        body = self.data.T.copy()
        body[:, 1] = 0
        body[[3, 7], 1] = 0x4000, 0x8000
        return self.file("a.lte", head + body.astype(f"<i{bits // 8}").tobytes())

    def oko(self, header_bytes=36, antennas=(0,), labels=0, footer=b""):
        head = packed(
            512 + 1024 + 4 * 32, (0, "<2I", 0xFEDCBA98, 2), (24, "<4Ifi", 12, 32, labels, 16, 4.5, 20),
            (96, "<i", 160), (144, "40s", "\u0410\u0411-400".encode("cp1251")),
        )  # fmt: skip
        body = b"".join(
            packed(header_bytes, (0, "<q", 132 * 10**15 + i * 10**5),
                   (24, "<2I", antennas[i % len(antennas)], i == 5))
            + trace.astype("<f4").tobytes()
            for i, trace in enumerate(self.data.T)
        )  # fmt: skip
        return self.file("a.gpr2", head + body + footer + b"\1" * 48 * labels)

    def segy(self, order="<", code=3, interval=100, scalar=-1000, step=50, unit=1, revision=0,
             extensions=0, coordinate_unit=1, extra_headers=0, fields=()):  # fmt: skip
        head = packed(
            3600, (3216, order + "H", interval), (3220, order + "H", 32), (3224, order + "H", code),
            (3254, order + "H", unit), (3500, order + "3H", revision, 1, extensions), *fields,
        )  # fmt: skip
        kind = order + {2: "i4", 3: "i2", 5: "f4", 8: "i1"}[code]
        return self.file("a.sgy", head + bytes(3200 * extensions * bool(revision)) + b"".join(
            packed(240, (70, order + "hi", scalar, i * step), (88, order + "h", coordinate_unit),
                   (114, order + "2H", 32, interval))
            + bytes(240 * extra_headers) + trace.astype(kind).tobytes()
            for i, trace in enumerate(self.data.T)
        ))  # fmt: skip

    def su(self, order="<"):
        path = self.segy(order, code=5)
        return self.file("a.su", path.rename(path.with_suffix(".su")).read_bytes()[3600:])

    def reflexw(self, version=9, kind="<i2", names=("a.DAT", "a.PAR")):
        counts = {9: [(424, "<i", 12), (492, "<2d", 2.5, 0.2)], 8: [(452, "<i", 12), (460, "<2f", 2.5, 0.2)]}
        texts = (252, "21p", b"CM"), (336, "21p", b"TIME [ns]")
        self.file(names[1], packed(1000, *texts, (420, "<H", 32), *counts[version]))
        return self.file(names[0], b"".join(
            packed(154, (0, "<2i", i + 1, 32), (28, "<h", i == 4)) + np.r_[0, trace].astype(kind).tobytes()
            for i, trace in enumerate(self.data.T)
        ))  # fmt: skip

    def mat(self, **variables):
        savemat(self.folder / "a.mat", variables or {"bscan": self.data})
        return self.folder / "a.mat"

    def us_radar(self):
        def strings(*texts):
            return b"".join(struct.pack("<H", len(t) + 3) + t.encode() + b"\0" for t in texts) + b"\0\0"

        notes = strings(
            "ACQUISITION_DATE 12/24/22", "ACQUISITION_TIME 13:07:20", "SPR_SAMPLING_INTERVAL 100",
            "SPR_SHAFT_INTERVAL 0.025", "SPR_TRIGGER_MODE SHAFT", "SPR_MEDIUM_DIELECTRIC 09.00",
            "UNITS METERS",
        )  # fmt: skip
        block = packed(32, (0, "<2H2IB", 0x4422, 64, 64, 32, 1)) + strings("LINE_ID 01").ljust(32, b"\0")
        pointers = 32 + 48 + len(notes) + 128 * np.arange(12)
        head = (
            packed(32, (0, "<4H6B", 0x3A55, 1, 48, 12, 1, 0, 0, 1, 10, 0)) + pointers.astype("<u4").tobytes()
        )
        return self.file(
            "a.RAD", head + notes + b"".join(block + t.astype("<i2").tobytes() for t in self.data.T)
        )

    def npy(self):
        np.save(self.folder / "a.npy", self.data.astype("<i2"))
        return self.folder / "a.npy"

    def text(self):
        return self.file("a.csv", "".join(",".join(map(str, row)) + "\n" for row in self.data))


@pytest.fixture
def make(tmp_path):
    return Maker(tmp_path)


@pytest.fixture(
    params=[
        "dzt",
        "mala",
        "impulseradar",
        "dt1",
        "gpz",
        "ids",
        "lte",
        "oko",
        "segy",
        "su",
        "reflexw",
        "mat",
        "us_radar",
        "npy",
        "text",
    ]
)
def any_file(request, make):
    return getattr(make, request.param)()
