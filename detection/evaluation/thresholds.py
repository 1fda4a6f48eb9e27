"""The threshold that rejects a part, and what it can be expected to give on parts that did not choose it.

Images of one part are alike, so it is always whole groups that are held out or drawn again.
"""

import math

import numpy as np

_RESAMPLES = 1000
_INTERVAL = (0.025, 0.975)


def threshold_for(defective: np.ndarray, wanted_a_d: float) -> float:
    """The highest of three decimals that rejects this share of the images, by their best scores."""
    needed = math.ceil(round(wanted_a_d * len(defective), 6))
    return max(math.floor(1000 * np.sort(defective)[-needed]), 1) / 1000


def share_rejected(scores: np.ndarray, threshold: float | np.ndarray) -> float:
    return float(((scores >= threshold) & (scores > 0)).mean())


def a_d_at_5pc(defective: np.ndarray, sound: np.ndarray) -> float:
    """The best that a threshold can do within that waste, so that models compare on equal terms."""
    return float((defective > np.sort(sound)[-1 - len(sound) // 20]).mean())


def roc_area(defective: np.ndarray, sound: np.ndarray) -> float:
    """How often a defective image outscores a sound one. A tie counts half."""
    ranks = [np.searchsorted(np.sort(sound), defective, side) for side in ("left", "right")]  # type: ignore[call-overload]
    return float(np.mean(ranks) / len(sound))


def cross_validated(
    scores: np.ndarray, is_defective: np.ndarray, groups: np.ndarray, wanted_a_d: float
) -> dict[str, float]:
    """`AUC`, `cv_A_D` and `cv_sound_rejected`, each with a 95% interval.

    For the last two, each group is judged at the threshold that the other groups choose. Their intervals come
    from choosing on one bootstrap sample of the groups and judging another. It gives nothing with under two
    defective groups, or no sound image.

    Example: ``cross_validated(best_scores, has_a_true_box, tile_names, 0.9)["cv_A_D_low"]``
    """
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    faulty = [rows for rows in members if is_defective[rows].any()]
    if len(faulty) < 2 or is_defective.all():
        return {}
    figures = {"AUC": roc_area(scores[is_defective], scores[~is_defective])}
    thresholds = np.full(len(scores), threshold_for(scores[is_defective], wanted_a_d))
    for rows in faulty:
        thresholds[rows] = threshold_for(scores[is_defective & (groups != groups[rows[0]])], wanted_a_d)
    figures["cv_A_D"] = share_rejected(scores[is_defective], thresholds[is_defective])
    figures["cv_sound_rejected"] = share_rejected(scores[~is_defective], thresholds[~is_defective])

    rng, drawn = np.random.default_rng(0), list[list[float]]()

    def resample() -> tuple[np.ndarray, np.ndarray]:
        counts = np.bincount(rng.integers(len(members), size=len(members)), minlength=len(members))
        rows = np.repeat(np.concatenate(members), np.repeat(counts, [len(own) for own in members]))
        return scores[rows[is_defective[rows]]], scores[rows[~is_defective[rows]]]

    while len(drawn) < _RESAMPLES:
        choosing, (defective, sound) = resample()[0], resample()
        if len(choosing) and len(defective) and len(sound):
            threshold = threshold_for(choosing, wanted_a_d)
            drawn.append(
                [roc_area(defective, sound), *(share_rejected(s, threshold) for s in (defective, sound))]
            )
    for name, (low, high) in zip(list(figures), np.quantile(drawn, _INTERVAL, 0).T.tolist(), strict=True):
        figures |= {f"{name}_low": low, f"{name}_high": high}
    return figures
