"""Experiments on runs: sweeps, tuning, presets, the verdict, diagnostics and the toy table."""
