"""From a model to lists: their order, reasons and quality, newcomers, and the taste map."""
