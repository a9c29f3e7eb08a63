"""Users' files: `files` unpacks them, `grid` holds their cells, `guess` finds each layout,
`extract` pulls out the pairs, and `combine` makes one `Data`."""
