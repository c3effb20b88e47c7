"""A curve as a user might write it, with no thought for speed."""

from recovery import Curve, Parameter


def _wickelgren(t, scale, decay, rate):
    return scale * (1 + t) ** -rate * 2.0 ** (-decay * t)


wickelgren = Curve(
    _wickelgren, {"scale": Parameter(0, 1), "decay": Parameter(0), "rate": Parameter(0)}
)
