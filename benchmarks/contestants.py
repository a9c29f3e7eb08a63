"""How each library goes from a DataFrame to a model. Each runs in a process of its own.

A contestant takes (frame, k, iterations, threads, **options) and returns a function that
predicts. Peers get their quickest way in, such as arrays in place of their own loaders.
"""

import json
import sys
from collections import defaultdict
from functools import cache, partial
from itertools import islice
from threading import Thread
from time import perf_counter, process_time

import numpy as np
import pandas as pd


def numbered(frame):
    (u, listeners), (i, items) = pd.factorize(frame["listener"]), pd.factorize(frame["item"])
    return u, i, frame["rating"].to_numpy(), listeners, items


def predictor(listeners, items, U, V, mean=0.0, listener_biases=(), item_biases=()):
    def predict(held):
        u, i = listeners.get_indexer(held["listener"]), items.get_indexer(held["item"])
        biases = listener_biases[u] + item_biases[i] if len(listener_biases) else 0
        return mean + biases + np.einsum("nk,nk->n", U[u], V[i])

    return predict


def mfdemo(frame, k, iterations, threads, **options):
    import mfdemo

    run = mfdemo.train(mfdemo.load(frame), k=k, iterations=iterations, holdout=0, test=0, **options)
    return lambda held: run.predict(held["listener"], held["item"])


def lenskit(frame, k, iterations, threads, lam):
    from lenskit.als import BiasedMFScorer
    from lenskit.data import from_interactions_df
    from lenskit.training import TrainingOptions

    model = BiasedMFScorer(embedding_size=k, epochs=iterations, regularization=lam, damping=3)
    model.train(
        from_interactions_df(frame, user_col="listener", item_col="item"), TrainingOptions(rng=0)
    )
    bias = model.bias
    return predictor(
        model.users.index,
        model.items.index,
        model.user_embeddings,
        model.item_embeddings,
        bias.global_bias,
        bias.user_biases,
        bias.item_biases,
    )


def cmfrec(frame, k, iterations, threads, lam, biases, cg):
    from cmfrec import CMF
    from scipy.sparse import coo_matrix

    u, i, ratings, listeners, items = numbered(frame)
    # The first two penalties are for the biases.
    model = CMF(
        k=k,
        lambda_=np.array([0.05, 0.05, lam, lam, lam, lam]),
        scale_lam=True,
        niter=iterations,
        use_cg=cg,
        finalize_chol=False,
        user_bias=biases,
        item_bias=biases,
        nthreads=threads,
        precompute_for_predictions=False,
    ).fit(coo_matrix((ratings, (u, i))))
    return predictor(
        listeners, items, model.A_, model.B_, model.glob_mean_, model.user_bias_, model.item_bias_
    )


def cornac(frame, k, iterations, threads, lam, eta, biases):
    from cornac.data import Dataset
    from cornac.models import MF

    u, i, ratings, listeners, items = numbered(frame)
    model = MF(
        k=k,
        max_iter=iterations,
        learning_rate=eta,
        lambda_reg=lam,
        use_bias=biases,
        num_threads=threads,
    )
    model.fit(Dataset(len(listeners), len(items), {}, {}, (u, i, ratings)))
    return predictor(
        listeners,
        items,
        model.u_factors,
        model.i_factors,
        model.global_mean,
        model.u_biases,
        model.i_biases,
    )


def surprise(frame, k, iterations, threads, lam, eta, biases):
    from surprise import SVD, Trainset

    u, i, ratings, listeners, items = numbered(frame)
    by_listener = defaultdict(list)
    for listener, item, rating in zip(u.tolist(), i.tolist(), ratings.tolist(), strict=True):
        by_listener[listener].append((item, rating))
    train = Trainset(by_listener, {}, len(listeners), len(items), len(u), (0, 99), {}, {})
    model = SVD(
        k, iterations, biases, init_std_dev=0.03, lr_all=eta, reg_all=lam, random_state=0
    ).fit(train)
    return predictor(
        listeners, items, model.pu, model.qi, train.global_mean * biases, model.bu, model.bi
    )


class Hung(Exception):
    """LIBMF deadlocks if its threads finish one more pass before it has told them to stop."""


def watched(call):
    thread = Thread(target=call, daemon=True)
    thread.start()
    while thread.is_alive():
        before = process_time()
        thread.join(0.1)
        if thread.is_alive() and process_time() - before < 0.002:
            raise Hung


def libmf(frame, k, iterations, threads, lam, eta, centred, bins):
    from libmf.mf import MF

    u, i, ratings, listeners, items = numbered(frame)
    mean = ratings.mean() * centred  # it has no biases
    penalties = {"lambda_p1": 0, "lambda_q1": 0, "lambda_p2": lam, "lambda_q2": lam}
    model = MF(
        k=k,
        nr_iters=iterations,
        nr_threads=threads,
        nr_bins=max(bins, 2 * threads + 1),
        eta=eta,
        quiet=True,
        copy_data=False,
        **penalties,
    )
    watched(partial(model.fit, np.column_stack([u, i, ratings - mean])))
    return lambda held: predictor(listeners, items, model.p_factors(), model.q_factors(), mean)(
        held
    )


def myfm_draws(frame, k, iterations, kept, start, seed):
    """A function that gives the predictions of each kept draw. myFM samples on one thread."""
    from myfm import MyFMRegressor
    from scipy.sparse import csr_matrix

    u, i, ratings, listeners, items = numbered(frame)

    def one_hot(u, i):
        columns = np.column_stack([u, len(listeners) + i]).ravel()
        starts = np.arange(0, len(columns) + 1, 2)
        shape = len(u), len(listeners) + len(items)
        return csr_matrix((np.ones(len(columns)), columns, starts), shape)

    model = MyFMRegressor(k, init_stdev=start, random_seed=seed).fit(
        one_hot(u, i),
        ratings,
        n_iter=iterations,
        n_kept_samples=kept,
        group_shapes=[len(listeners), len(items)],
        callback=lambda *_: (False, None),
    )

    def predict(held):
        X = one_hot(listeners.get_indexer(held["listener"]), items.get_indexer(held["item"]))
        return np.array([draw.predict_score(X, []) for draw in model.predictor_.samples])

    return predict


def myfm(frame, k, iterations, threads, kept=1, **options):
    each_draw = myfm_draws(frame, k, iterations, kept, **options)
    return lambda held: each_draw(held).mean(axis=0)


@cache
def frames(path):
    with np.load(path) as arrays:
        return [
            pd.DataFrame(
                {name: arrays[f"{part}_{name}"] for name in ("listener", "item", "rating")}
            )
            for part in ("train", "holdout")
        ]


@cache
def training_split(path):
    import mfdemo
    from mfdemo.engine.settings import DEFAULTS

    return mfdemo.load(frames(path)[0]).split(DEFAULTS.but(holdout=0, test=0).split)


def fit(library, path, scored=True, **arguments):
    train, holdout = frames(path)
    start = perf_counter()
    try:
        predict = globals()[library](train, **arguments)
    except Hung:  # not held against it
        return fit(library, path, scored, **arguments)
    seconds = perf_counter() - start
    errors = predict(holdout) - holdout["rating"].to_numpy() if scored else np.zeros(1)
    return {"seconds": seconds, "error": float(np.sqrt(np.mean(errors**2)))}


def chain(library, path, k, iterations, threads, **options):
    """From one long chain, untimed: each shorter one's error, and the options that give it."""
    train, holdout = frames(path)
    truth, found = holdout["rating"].to_numpy(), []
    if library == "mfdemo":
        import mfdemo
        from mfdemo.data.ids import numbers_of

        data = mfdemo.load(train)
        u, i = (
            numbers_of(holdout["listener"], data.listeners),
            numbers_of(holdout["item"], data.items),
        )
        assert min(u.min(), i.min()) >= 0
        steps = mfdemo.steps(data, k=k, iterations=iterations, holdout=0, test=0, **options)
        for step in islice(steps, 1, None):
            found.append((float(np.sqrt(np.mean((step.model.predict(u, i) - truth) ** 2))), {}))
        return found
    # myFM gets, at each length, whichever burn-in turns out best on the holdout.
    errors = myfm_draws(train, k, iterations, iterations, **options)(holdout) - truth
    products = errors @ errors.T / len(truth)
    for n in range(1, iterations + 1):
        by_kept = [products[n - kept : n, n - kept : n].mean() for kept in range(1, n + 1)]
        found.append((float(np.sqrt(min(by_kept))), {"kept": 1 + int(np.argmin(by_kept))}))
    return found


def sgd_passes(library, path, k, iterations, threads):
    """mfdemo's epochs with no scoring."""
    from mfdemo.engine.algorithms import sgd
    from mfdemo.engine.settings import DEFAULTS

    epochs = sgd.epochs(training_split(path), DEFAULTS.but(algorithm="sgd", k=k))
    next(epochs)
    start = perf_counter()
    for _ in range(iterations):
        next(epochs)
    return {"seconds": perf_counter() - start}


def sweep(library, path, lams, threads, **arguments):
    train = frames(path)[0]
    start = perf_counter()
    if library == "mfdemo":
        import mfdemo

        mfdemo.sweep(mfdemo.load(train), "lam", lams, holdout=0, test=0, **arguments)
    else:
        for lam in lams:
            globals()[library](train, threads=threads, **{**arguments, "lam": lam})
    return {"seconds": perf_counter() - start}


def implicit_als(library, path, k, iterations, threads, cg=None, seed=0):
    """Implicit ALS from arrays of numbered pairs, unscored. The factors are saved for scoring."""
    u, i, ratings = (column.to_numpy() for _, column in frames(path)[0].items())
    u, i, ratings = u.astype(np.int32), i.astype(np.int32), ratings.astype(np.float32)
    shape, ratings = (int(u.max()) + 1, int(i.max()) + 1), ratings - min(ratings.min(), 0)
    start = perf_counter()
    if library == "mfdemo":
        from mfdemo.engine.algorithms import implicit
        from mfdemo.engine.pairs import Pairs
        from mfdemo.engine.settings import defaults_for
        from mfdemo.engine.split import split

        settings = defaults_for("implicit").but(k=k, seed=seed, holdout=0, test=0)
        models = implicit.sweeps(split(Pairs(u, i, ratings, shape), settings.split), settings)
        ours = next(islice(models, iterations, None))[1].factors
        X, Y = ours.U, ours.V
    else:
        from implicit.cpu.als import AlternatingLeastSquares
        from scipy.sparse import csr_matrix

        model = AlternatingLeastSquares(
            k, 30, use_cg=cg, iterations=iterations, num_threads=threads, random_state=seed
        )
        model.fit(csr_matrix((1 + ratings, (u, i)), shape), show_progress=False)
        X, Y = model.user_factors, model.item_factors
    seconds = perf_counter() - start
    np.savez(f"{path}.factors.npz", X=X, Y=Y)
    return {"seconds": seconds}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        print("ANSWER", json.dumps(globals()[request.pop("task")](**request)), flush=True)
