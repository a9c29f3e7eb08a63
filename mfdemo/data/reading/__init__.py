"""Users' files: `files` unpacks them, `formats` makes grids of cells, `guess` finds each layout,
`extract` pulls out the pairs, and `combine` makes one `Data`."""
