"""EASE (Steck, 2019), an independent mark for lists. The benchmarks use it too."""

import numpy as np

from mfdemo.engine.ranking import exam
from mfdemo.engine.split import Part


def sealed_ndcg(split, weighted=False):
    """With λ tuned on the holdout. `weighted` gives it the values, in place of ones."""
    train, X = split.train, np.zeros(split.train.shape)
    X[train.listeners, train.items] = train.values / train.mean if weighted else 1
    strengths, directions = np.linalg.eigh(X.T @ X)

    X, Q = X.astype(np.float32), directions.astype(np.float32)
    turned = X @ Q

    def scorer(lam):
        # X·B, with B = I − P / diag(P) and P = (XᵀX + λI)⁻¹
        shrink = (1 / (strengths + lam)).astype(np.float32)
        return (X - (turned * shrink) @ Q.T / (Q**2 @ shrink)).__getitem__

    scorers = map(scorer, (25, 50, 100, 200, 400, 800, 1600))
    best = max(scorers, key=lambda scores: exam(split).quality(scores).ndcg)
    return exam(split, Part.TEST).quality(best).ndcg
