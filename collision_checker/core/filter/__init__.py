"""The first tier: it settles the common case in float32, and leaves what it cannot prove to float64.

Each speed-up, with how many times as long a benchmark row takes when the filter is off:

    poses.py         tiles of nearby edges, built where poses are often asked   4.3 for verdicts, 1.6 for gaps
    shortlists.py    and surroundings.py: what crowded poses share              12 for rollouts, with tiles
    paths.py         runs of poses, advanced past eight edges at once           2.8, and 3.1 with clearance
    along.py         the gaps along a free plan                                 4.4 for `clearance_along`
    swept_boxes.py   what the exact search need not look at                     2.5 among recorded traffic

And when only that one is taken out: shortlists 1.25, surroundings 3.0 and the rectangle's formula 2.05, for
rollouts; covers from a smooth run's ends 1.2, for arcs; the swept rectangle 1.14, for true arcs; the movers'
memos 1.33, among recorded traffic; fetching the poses' cells ahead 1.9, for poses with cold caches.
"""
