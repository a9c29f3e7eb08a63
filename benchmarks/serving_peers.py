"""The peers' side of serving.py, which runs this file in their environment.

Each function prepares a model, untimed, and returns the call to time.
"""

import json
import sys
from time import perf_counter

import numpy as np
import pandas as pd


def implicit(job, n, threads):
    """Batch `recommend`, with mfdemo's own factors and the same items left out."""
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix

    U, V = job["U"], job["V"]
    model = AlternatingLeastSquares(U.shape[1], num_threads=threads)
    model.user_factors, model.item_factors = U, V
    ones = np.ones(len(job["items"]), np.float32)
    known = csr_matrix((ones, (job["listeners"], job["items"])), (len(U), len(V)))
    everyone = np.arange(len(U))
    return lambda: model.recommend(everyone, known, N=n)[1]


def tables(job, most=None):
    """The pairs to train on, and those to predict."""
    known = pd.DataFrame({name: job[name] for name in ("listener", "item", "rating")})
    return known, known.take(job["asked"][:most]).reset_index(drop=True)


def cmfrec(job, k, threads, most):
    from cmfrec import CMF

    known, asked = tables(job, most)
    model = CMF(k=k, niter=2, nthreads=threads, use_float=True, precompute_for_predictions=False)
    model.fit(known.set_axis(["UserId", "ItemId", "Rating"], axis=1))
    return lambda: model.predict(asked["listener"], asked["item"])


def surprise(job, k, threads, most):
    from surprise import SVD, Dataset, Reader

    known, asked = tables(job, most)
    model = SVD(k, 5).fit(Dataset.load_from_df(known, Reader()).build_full_trainset())
    pairs = list(zip(asked["listener"], asked["item"], strict=True))
    return lambda: [model.predict(listener, item).est for listener, item in pairs]


def cornac(job, k, threads, most):
    """It scores by position, so its own maps find the ids."""
    from cornac.data import Dataset
    from cornac.models import MF

    known, asked = tables(job, most)
    model = MF(k=k, max_iter=5).fit(Dataset.from_uir(list(known.itertuples(index=False))))
    pairs = list(zip(asked["listener"], asked["item"], strict=True))
    listeners, items = model.uid_map, model.iid_map
    return lambda: [model.score(listeners[listener], items[item]) for listener, item in pairs]


def lenskit(job, k, threads, most):
    """One call of the scorer for each listener, without the cost of a pipeline."""
    from lenskit.als import BiasedMFScorer
    from lenskit.data import ItemList, from_interactions_df

    known, asked = tables(job, most)
    model = BiasedMFScorer(embedding_size=k, epochs=2)
    model.train(from_interactions_df(known, user_col="listener", item_col="item"))

    def predict():
        items, predictions = asked["item"].to_numpy(), np.empty(len(asked))
        for listener, rows in asked.groupby("listener").indices.items():
            predictions[rows] = model(listener, ItemList(item_ids=items[rows])).scores()
        return predictions

    return predict


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if request:  # a new job; an empty request times the last one again
            path = request.pop("path")
            with np.load(path) as arrays:
                call = globals()[request.pop("peer")](dict(arrays), **request)
            np.save(f"{path}.answer.npy", call())
        start = perf_counter()
        call()
        print("ANSWER", perf_counter() - start, flush=True)
