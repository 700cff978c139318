"""Parts for games written in Python and compiled by numba."""
