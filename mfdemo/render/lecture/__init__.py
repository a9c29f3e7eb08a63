"""The lecture. Python works out every run ahead, in packs, and the browser only looks them up."""
