"""Score a topic matrix, whichever library made it."""

import numpy as np
from numba import njit

from momlit.evaluation import metrics
from momlit.fitting.fitted import RANKINGS
from momlit.mixture.distance import matched_error
from momlit.mixture.model import Indices, Matrix, Mixture, normalised


@njit
def _sample_shares(indptr: Indices, tokens: Indices, by_word: Matrix, rng) -> Matrix:
    """Gibbs sampling with fixed topics and a prior of 0.1: the mean of sweeps 51 to 100."""
    k = by_word.shape[1]
    shares, running = np.zeros((len(indptr) - 1, k)), np.zeros(k)
    for document in range(len(shares)):
        words = tokens[indptr[document] : indptr[document + 1]]
        assigned, used = np.zeros(len(words), np.int64), np.full(k, 0.1)
        for sweep in range(100):
            for place, word in enumerate(words):
                if sweep:
                    used[assigned[place]] -= 1
                total = 0.0
                for topic in range(k):
                    total += used[topic] * by_word[word, topic]
                    running[topic] = total
                assigned[place] = np.searchsorted(running, total * rng.random())
                used[assigned[place]] += 1
            if sweep >= 50:
                shares[document] += used
    return shares


def gibbs_perplexity(topics: Matrix, held: metrics.HeldOut) -> float:
    """Perplexity with shares that are sampled, as a check on those that EM infers."""
    counts = held.observed
    indptr = np.r_[0, np.cumsum(counts.sum(axis=1))]
    tokens = np.repeat(counts.indices, counts.data)
    shares = _sample_shares(indptr, tokens, topics.T.copy(), np.random.default_rng(0))
    likelihood = metrics.log_likelihood(topics, normalised(shares), held.scored)
    return float(np.exp(-likelihood / held.scored.sum()))


def score(
    weights: Matrix, held: metrics.HeldOut, truth: Mixture | None, whole: bool, gibbs: bool
) -> dict[str, float]:
    """Perplexity and NPMI. If `whole`, also diversity, recovery and perhaps the Gibbs check."""
    topics = normalised(np.asarray(weights, np.float64) + 1e-30)  # NMF can leave a row of zeros
    relevance = topics / (held.train.sum(axis=0) + 1.0) ** RANKINGS["relevance"]
    scores = {
        "perplexity": metrics.perplexity(topics, held.observed, held.scored),
        "npmi": float(metrics.npmi(relevance, held.train).mean()),
    }
    if whole:
        scores["diversity"] = metrics.diversity(relevance)
    if whole and truth is not None:
        errors = matched_error(truth, topics)
        scores |= {"error": float(errors.mean()), "lost": int((errors > 0.5).sum())}
    if whole and gibbs:
        scores["gibbs"] = gibbs_perplexity(topics, held)
    return scores
