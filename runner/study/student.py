"""Student's t, for means over a few blocks of rows."""


def student_quantile(freedom: int, below: float = 0.975) -> float:
    # Checking a config must not wait for SciPy.
    from scipy.special import stdtrit

    return float(stdtrit(max(freedom, 1), below))
