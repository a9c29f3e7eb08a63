"""The machinery for speed: arrays in, arrays out. The algorithms can be read without it."""
