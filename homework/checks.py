"""The homework's checks. Each prints "Correct", or raises an AssertionError that says what is off.

They compare your code with mfdemo's, on data and settings other than the notebook's.
"""

import numpy as np

import mfdemo

_ROUNDING = 2e-4  # mfdemo stores float32


def _require(holds, problem):
    if not holds:
        raise AssertionError(problem)


def _simulated_ratings(noise=0.3):
    return mfdemo.datasets.laboratory(rank=3, noise=noise, observed=0.4)


def _same_factors(update, algorithm, hints, **settings):
    for iterations, seed in ((1, 0), (3, 1)):
        given = settings | {"k": 2 + iterations, "iterations": iterations, "seed": seed}
        try:
            yours = mfdemo.train(_simulated_ratings(), update, **given)
        except mfdemo.Diverged as error:
            raise AssertionError(str(error)) from None
        ours = mfdemo.train(_simulated_ratings(), algorithm, **given)
        for side, name, hint in zip("UV", ("listener_factors", "item_factors"), hints, strict=True):
            gap = (getattr(yours, name) - getattr(ours, name)).abs().to_numpy().max()
            _require(gap < _ROUNDING, f"With {given}, your {side} is off by {gap:.2g}. {hint}")


def als(update):
    hints = (
        "Solve the listeners first, and multiply settings.lam by the row's number of pairs.",
        "U is right. Solve the items against the new U, with each item's own number of pairs.",
    )
    for lam in (0.05, 0.3):
        _same_factors(update, "als", hints, lam=lam)
    print("Correct: your ALS gives mfdemo's factors.")


def sgd(update):
    hint = "Visit the pairs in the order given, and work out both steps from the old u and v."
    for lam, eta in ((0, 0.1), (0.2, 0.05)):
        _same_factors(update, "sgd", (hint, hint), lam=lam, eta=eta)
    print("Correct: your SGD gives mfdemo's factors.")


def best_lambda(find):
    """Within 3% of the best holdout error, on tables that need very different λ."""
    for noise in (0.02, 0.2, 1.0):
        data = _simulated_ratings(noise)
        lam = find(data, 6)
        _require(np.ndim(lam) == 0 and lam is not None, f"Return one number, not {lam!r}.")
        yours = mfdemo.train(data, k=6, lam=lam).evaluate()["holdout_rmse"]
        best = mfdemo.sweep(data, "lam", np.geomspace(0.001, 1, 19), k=6)["holdout_rmse"].min()
        _require(
            yours <= 1.03 * best,
            f"With noise {noise}, your λ = {lam:.3g} has a holdout error of {yours:.3f}, and "
            f"{best:.3f} is possible. Choose by the holdout, and try more values.",
        )
    print("Correct: your λ is as good as the best.")


def top_items(rank):
    data = _simulated_ratings()
    run = mfdemo.train(data, k=3)
    for listener, n in zip(data.listeners[:20], [10, 3] * 10, strict=True):
        yours = rank(run, listener, n)
        _require(yours is not None, "Your function returns nothing. End it with `return`.")
        yours, ours = list(yours), run.recommend(listener, n)["item"].tolist()
        known = set(data.table.query("listener == @listener")["item"])
        _require(set(yours) <= set(data.items), f"Return items' ids, such as {ours[0]!r}.")
        _require(len(yours) == n, f"Return n = {n} items, not {len(yours)}.")
        _require(
            known.isdisjoint(yours),
            f"{listener} already knows an item on your list. Leave out all of theirs in "
            "run.data.table, and not only those in run.train_set.",
        )
        _require(
            yours == ours, f"For {listener} you gave {yours}. Highest score first, it is {ours}."
        )
    print("Correct: your lists are mfdemo's.")


def new_vector(solve):
    data = mfdemo.load()
    trained = mfdemo.train(data, k=5, iterations=3)
    start = trained.listener_factors, trained.item_factors
    for lam, items in ((0.1, data.items[[40, 3, 17]]), (0.5, data.items[20:27])):
        # With no iterations, mfdemo folds in against exactly these items.
        run = mfdemo.train(data, start=start, lam=lam, iterations=0)
        plays = {item: 3 + 20 * n for n, item in enumerate(items)}
        u = np.asarray(solve(run, plays), float)
        _require(u.shape == (5,), f"Return a vector of k = 5 numbers, not shape {u.shape}.")
        ours = run.recommend(plays, n=100)
        gap = np.abs(
            run.item_factors.loc[ours["item"]].to_numpy() @ u - ours["score"].to_numpy()
        ).max()
        _require(
            gap < _ROUNDING,
            f"Your scores are off by {gap:.2g}. Fit log(1 + plays), and multiply "
            "run.settings.lam by the number of artists.",
        )
    print("Correct: your vector is mfdemo's.")
