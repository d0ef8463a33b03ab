# The verdict on one path. A number that was not computed is NaN.

# Values of status.
uint8 UNKNOWN=0
uint8 FREE=1
uint8 COLLISION=2

# Values of reason_code. Treat a code that is not listed here by its status.
uint8 REASON_NONE=0
# With COLLISION: what was hit.
uint8 REASON_OBSTACLE=1
uint8 REASON_UNKNOWN_CELL=2
uint8 REASON_OUTSIDE_MAP=3
# With UNKNOWN: why the path cannot be checked.
uint8 REASON_EMPTY_PATH=10
uint8 REASON_NON_FINITE=11
uint8 REASON_OUT_OF_RANGE=12
uint8 REASON_TOO_FINE=13
uint8 REASON_BAD_TIMES=14
uint8 REASON_TOO_LARGE=15
uint8 REASON_BUDGET=16
uint8 REASON_SOLVER=17
uint8 REASON_MALFORMED_PATH=18
# With UNKNOWN: why the node cannot check any path, or this request.
uint8 REASON_NO_PLAN=32
uint8 REASON_NO_DATA=33
uint8 REASON_STALE_DATA=34
uint8 REASON_BAD_DATA=35
uint8 REASON_NO_TRANSFORM=36
uint8 REASON_CLOCK=37
uint8 REASON_BAD_REQUEST=38
uint8 REASON_INTERNAL_ERROR=39
uint8 REASON_SHUTDOWN=40

# The time of the check, and the frame of pose, point and normal: the node's global frame.
std_msgs/Header header

# The stamp in the header of the path that was checked.
builtin_interfaces/Time path_stamp

# The one field to act on: status is FREE, and that is proved.
bool free

uint8 status

# False for UNKNOWN, and for a sampled FREE whose samples are too far apart to prove it.
bool proved

uint8 reason_code

# For people; the wording may change.
string reason

# The fields from here to normal describe the first contact of a COLLISION,
# or the closest approach of a FREE path that was checked with clearance.

# It lies this fraction (0 to 1) of the way from the path's pose [segment] to the next. -1: nowhere.
int32 segment -1
float64 fraction

# [m] Driven until then, from where the check starts.
float64 travelled

# [s] After header.stamp. For a COLLISION, the time to collision.
float64 time

# The robot's pose then.
geometry_msgs/Pose pose

# The source that holds the obstacle or, for UNKNOWN, the source at fault. Empty if none.
string source

# The obstacle's id, or for a grid its source's name. Empty if none.
string obstacle

# [m] On the obstacle.
geometry_msgs/Point point

# Of unit length, from the robot to the obstacle.
geometry_msgs/Vector3 normal

# [m] FREE: the least gap along the path, infinite with no obstacles. COLLISION: the signed gap at pose.
float64 clearance

# [m] Sampled mode: the farthest that any point of the footprint moved between two samples.
float64 s

# Where the yaws came from: "given" or "tangent". Empty if the check did not get that far.
string heading

# Where the times came from: "stamps" of the poses, or the "nominal" speeds. Empty as for heading.
string timing

# [s] The age of the oldest source's data. Static maps and files count as 0.
float64 data_age
