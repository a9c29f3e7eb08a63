"""Settings, split, solvers and the stream of steps. NumPy and Numba only."""
