from gpr_utils.jit import cached_njit


def test_a_kernel_runs_where_numba_has_no_place_for_its_cache():
    """Numba finds none for code with no file, just as for a read-only install with no home."""
    made = {}
    exec(compile("def twice(x): return 2 * x", "nowhere.py", "exec"), made)
    assert cached_njit(nogil=True)(made["twice"])(21) == 42
