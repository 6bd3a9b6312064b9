"""SciPy's paired, two-sided tests of a difference between weightings."""

import numpy as np

from termspace._base.arrays import Floats
from termspace._base.extras import needs_extra

TESTS = {"t": "paired t-test", "wilcoxon": "Wilcoxon test", "permutation": "permutation test"}


def check_test(test: str) -> None:
    if test not in TESTS:
        raise ValueError(f"test must be one of {', '.join(TESTS)}, not {test!r}")


def p_value(values: Floats, baseline: Floats, test: str = "t") -> float:
    with needs_extra("evaluation"):
        from scipy import stats

    differences = values - baseline
    if len(differences) < 2 or not differences.any():
        return 1.0
    if test == "wilcoxon":
        return float(stats.wilcoxon(differences).pvalue)
    if test == "t" and np.ptp(differences) > 1e-12:  # with no variance there is no t
        return float(stats.ttest_rel(values, baseline).pvalue)
    seed = np.random.default_rng(0)
    result = stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", batch=500, random_state=seed
    )
    return float(result.pvalue)


def adjusted_p_values(rows: list[Floats], test: str) -> list[float]:
    """Each later row against the first, adjusted for their number (Benjamini and Hochberg)."""
    raw = [p_value(row, rows[0], test) for row in rows[1:]]
    if len(raw) < 2:
        return raw
    from scipy import stats

    return [float(p) for p in stats.false_discovery_control(raw)]


def format_p(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
