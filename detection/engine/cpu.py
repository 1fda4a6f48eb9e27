"""Process-wide settings that speed up training on a CPU."""

import ctypes
import platform

import torch

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def tune_process() -> None:
    """Call this before torch starts its threads, which inherit the handling of denormals."""
    torch.set_flush_denormal(True)  # arithmetic on vanishing gradients is otherwise many times slower
    if platform.libc_ver()[0] == "glibc":
        # By default each step returns its activations to the kernel, and faults them in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
