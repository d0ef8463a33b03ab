# One obstacle, as it stands at the stamp of its ObstacleArray and in that array's frame.

# Names the obstacle in results. If empty, its index in the array does.
string id

# [m] One point, a segment of two, or a filled polygon: concave or not, either winding, closed or not.
# z counts only in a frame that is tilted against the global frame.
geometry_msgs/Point[] points

# [m] Grows the shape on every side: a point becomes a circle, a segment a capsule.
float64 radius

# For a polygon with holes: the index in points at which each hole's ring starts, rising.
uint32[] hole_starts

# The points are an open line, such as a wall, and enclose nothing. It cannot have holes.
bool polyline

# [m/s, rad/s] Along the frame's axes, over the ground. The centroid goes straight while the shape spins.
geometry_msgs/Twist velocity

# A prediction, in place of velocity: none, or two or more points of which the first is at time 0.
# The obstacle moves rigidly with the track, and carries on as in its last step past the end.
TrackPoint[] track

# [m/s] Adds to radius as the prediction ages, from the stamp.
float64 growth
