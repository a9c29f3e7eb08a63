"""The machinery for speed. The solvers can be read without opening this folder."""
