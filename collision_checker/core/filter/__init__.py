"""The first tier: it settles the common case in float32, and leaves what it cannot prove to float64.

Each speed-up, with how many times as long a benchmark row takes when the filter is off:

    poses.py         tiles of nearby edges, built where poses are often asked   4.6 for verdicts, 1.6 for gaps
    shortlists.py    and surroundings.py: what crowded poses share              12 for rollouts, with tiles
    paths.py         runs of poses, advanced past eight edges at once           2.3, and 2.2 with clearance
    along.py         the gaps along a free plan                                 4.4 for `clearance_along`
    swept_boxes.py   what the exact search need not look at                     2.4 among recorded traffic
"""
