VIEWS = [
    "/?", "/present?", "/inside?", "/export?",
    *(f"/tune?view={view}" for view in ("lam", "k", "eta", "map", "compare", "test")),
    *(f"/why?view={view}" for view in ("fit", "history", "share", "prior", "uncertainty")),
    *(f"/recommend?view={view}" for view in ("reasons", "you", "side", "evidence", "taste")),
    *(f"/data?view={view}" for view in ("overview", "own", "lab")),
]  # fmt: skip
