"""Questions about poses and paths, answered with the two phases."""
