"""Solutions to homework.ipynb. Don't hand this file out."""

import numpy as np

import mfdemo


def ridge(Y, r, lam):
    return np.linalg.solve(Y.T @ Y + lam * len(r) * np.eye(Y.shape[1]), Y.T @ r)


def my_als(U, V, pairs, settings):
    for u in range(len(U)):
        theirs = pairs.listeners == u
        U[u] = ridge(V[pairs.items[theirs]], pairs.values[theirs], settings.lam)
    for i in range(len(V)):
        its = pairs.items == i
        V[i] = ridge(U[pairs.listeners[its]], pairs.values[its], settings.lam)
    return U, V


def my_sgd(U, V, pairs, settings):
    eta, lam = settings.eta, settings.lam
    for u, i, r in pairs:
        old_u, old_v = U[u].copy(), V[i].copy()
        e = r - old_u @ old_v
        U[u] += eta * (e * old_v - lam * old_u)
        V[i] += eta * (e * old_u - lam * old_v)
    return U, V


def best_lambda(data, k):
    swept = mfdemo.sweep(data, "lam", np.geomspace(0.001, 1, 25), k=k)
    return swept.set_index("lam")["holdout_rmse"].idxmin()


def top_items(run, listener, n):
    scores = run.item_factors @ run.listener_factors.loc[listener]
    table = run.data.table
    known = table.loc[table["listener"] == listener, "item"]
    return scores.drop(known).nlargest(n).index.tolist()


def new_vector(run, plays):
    V_u = run.item_factors.loc[list(plays)].to_numpy()
    return ridge(V_u, np.log1p(list(plays.values())), run.settings.lam)
