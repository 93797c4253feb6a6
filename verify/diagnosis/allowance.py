"""How well a slip has to explain a failure."""

# An explanation leaves at most this share of the error, and at most this relative gap.
_SHARE_LEFT = 3e-3
_GAP_LEFT = 1e-3


def allowance(excess: float) -> float:
    """The relative gap that may remain once a slip has explained this one."""
    return min(_GAP_LEFT, _SHARE_LEFT * excess)
