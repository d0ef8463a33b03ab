# What the velocity guard does with the driver's command, and why.

# Values of reason_code. Those below 64 mean what they do in PathResult, which lists more of them.
uint8 REASON_NONE=0
# The command is slowed or stopped for what it would hit.
uint8 REASON_OBSTACLE=1
uint8 REASON_UNKNOWN_CELL=2
uint8 REASON_OUTSIDE_MAP=3
# The output is zero, because nothing can be proved.
uint8 REASON_NO_DATA=33
uint8 REASON_STALE_DATA=34
uint8 REASON_BAD_DATA=35
uint8 REASON_NO_TRANSFORM=36
uint8 REASON_CLOCK=37
uint8 REASON_INTERNAL_ERROR=39
uint8 REASON_SHUTDOWN=40
# The output is zero, because the driver is silent or its command cannot be used.
uint8 REASON_NO_COMMAND=64
uint8 REASON_BAD_COMMAND=65
# The command is slowed or stopped, because it leads into space that no sensor has seen.
uint8 REASON_UNSEEN=66

# The time of the decision, and the frame of point: the node's global frame.
std_msgs/Header header

# False only while the command is passed as it is.
bool limited true

# How much of the command is passed, from 0 to 1, and what that is.
float64 share
geometry_msgs/Twist twist

uint8 reason_code

# For people; the wording may change.
string reason

# The source that is at fault, or that has the obstacle.
string source

# The obstacle that limits the command, and the point on it. NaN if there is none.
string obstacle
geometry_msgs/Point point
