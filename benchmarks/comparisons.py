"""What a claim returns: a verdict, with the figures that it rests on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Comparison:
    holds: bool
    figures: str


def above(value: float, other: float, by: float = 0) -> Comparison:
    """`value` is more than `by` above `other`."""
    return Comparison(bool(value > other + by), f"{value:.4g} > {other:.4g}" + (f" + {by:.4g}" if by else ""))


def below(value: float, other: float, by: float = 0) -> Comparison:
    """`value` is more than `by` below `other`."""
    return Comparison(bool(value < other - by), f"{value:.4g} < {other:.4g}" + (f" - {by:.4g}" if by else ""))


def near(value: float, other: float, within: float) -> Comparison:
    """For an effect that the lesson says is small or absent."""
    return Comparison(bool(abs(value - other) <= within), f"{value:.4g} within {within:.4g} of {other:.4g}")
