"""Numerical libraries would each take every core, and round differently for each count of them."""

import os

_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
VARIABLES = (*(f"{name}_NUM_THREADS" for name in _LIBRARIES), "VECLIB_MAXIMUM_THREADS")


def thread_limits() -> dict[str, str]:
    """The environment that holds them to one thread, unless the user has chosen otherwise."""
    return {name: os.environ.get(name, "1") for name in VARIABLES}
