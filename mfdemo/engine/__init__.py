"""Settings, the split, the algorithms and the stream of steps. It knows numbers, not ids."""
