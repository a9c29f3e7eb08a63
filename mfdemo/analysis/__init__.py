"""What can be learned from runs: lists, reasons, sweeps and verdicts."""
