# Where a point fixed to an obstacle, such as its centre, will be. Between two of these it moves in a
# straight line and takes the shorter turn, both at a steady rate.

# [s] After the stamp of the ObstacleArray. It is 0 for the first point of a track, and then rises.
float64 time

# [m] In the frame of the ObstacleArray.
float64 x
float64 y

# [rad] The obstacle turns by the change from the track's first yaw.
float64 yaw
