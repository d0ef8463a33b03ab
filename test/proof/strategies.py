import hypothesis
from hypothesis import strategies as st

from ..oracle import Region
from .shapes import KINDS
from .trials import OFFSETS, make_trial


def examples(count):
    """The same examples on every run, however loaded the machine."""
    return hypothesis.settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[hypothesis.HealthCheck.too_slow],
    )


seeds = st.integers(0, 2**32)
kinds = st.sampled_from(list(KINDS))


def trials(count=40, moving=False, offsets=OFFSETS, arcs=False, margins=False):
    options = st.just(moving), st.just(arcs), st.just(margins)
    return st.builds(make_trial, seeds, st.just(count), kinds, kinds, st.sampled_from(offsets), *options)


# Quarters make exact touches, shared vertices and collinear sides common. Hypothesis's own floats add the
# tiny and the nearly equal; float32's range keeps their squares from vanishing inside Shapely.
coordinates = (
    st.integers(-8, 8).map(lambda quarters: quarters / 4)
    | st.floats(-2, 2, width=32).map(float)
    | st.floats(1, 2)
)
points = st.tuples(coordinates, coordinates)
radii = st.sampled_from([0.0, 0.0, 0.25]) | st.floats(0, 1)
poses = st.tuples(coordinates, coordinates, st.just(0.0) | st.floats(-7, 7))
regions = st.builds(Region, st.lists(points, min_size=1, max_size=6), radius=radii, closed=st.booleans())
