"""Files, downloads and simulations, each turned into one tidy `Data`."""
