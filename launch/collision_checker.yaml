# Copy this file, give it your robot's size, and pass it as params_file. These are the defaults.
# Those marked "live" can be changed while the node runs. docs/node.md is the full reference.
/**:
  ros__parameters:
    # The robot
    robot_radius: 0.0           # [m] live. Set this or one of the next two, or the node does not start.
    footprint: ""               # live. "[[x, y], ...]" in robot_base_frame. It replaces robot_radius.
    footprint_topic: ""         # Such as Nav2's local_costmap/published_footprint. It replaces both.
    published_padding: -1.0     # [m] The size above holds while that topic shows it, padded by this. -1 is never.

    # Frames
    global_frame: map           # Paths are checked, and results given, in this frame.
    robot_base_frame: base_link
    odom_frame: odom            # What the robot has seen stays put in this frame.
    transform_tolerance: 0.3    # [s] An older transform is UNKNOWN.

    # Plans. A collision on any of them is the verdict.
    plan_topics: [plan]
    # local_plan_topics: [received_global_plan]   # The stretch that a controller follows.

    # The check; all live
    margin: 0.0                 # [m] A gap of this or less is a collision.
    tolerance: 0.0001           # [m] A gap within this above margin may get either verdict.
    mode: continuous            # Or sampled, which can miss what lies between its samples.
    step: 0.0                   # [m] Sampled mode: the most motion between samples. 0 tests the given poses.
    heading: either             # Yaws that look unset are checked both ways. Or given, tangent or auto.
    heading_window: 0.0         # [m] Tangent headings follow a chord this long. 0 is each step.
    pull_away_angle: 0.0        # [rad] It can drive off with this much heading error. 0 is never.
    xy_goal_tolerance: 0.0      # [m] The robot stops this far from the goal, and turns there.
    goal_overshoot: 0.0         # [m] Or it drives on by up to this, as MPPI does.
    yaw_goal_tolerance: 0.25    # [rad] At rest within both, it has finished its plan.
    max_deviation: 0.0          # [m] A robot this far from a plan is not following it. 0 is never.
    between: straight           # Or arc: a steady twist takes the robot from each pose to the next.
    start: blocked              # Or leave: a robot that starts in contact may back away.
    clearance: true             # Find the closest approach of a free path.
    from_robot: false           # Check from the robot's present pose onward.
    lookahead: 0.0              # [m] How far to check. 0 is to the end.
    nominal_speed: 0.5          # [m/s] Among moving obstacles, these two time a path whose stamps do not.
    nominal_turn_rate: 1.0      # [rad/s]
    threads: 1                  # Cores that one large query may use.
    budget: 200000000           # Units of work after which a query is UNKNOWN.

    # Outputs
    check_rate: 10.0            # [Hz] How often the verdict is renewed, besides when something changes.
    marker_rate: 5.0            # [Hz] Markers are built only while something subscribes. 0 is never.
    autostart: true             # False waits for a lifecycle manager.
    serve_is_path_valid: false  # Serve Nav2's is_path_valid. Needs nav2_msgs.

    # Obstacles
    broadphase: auto            # Or sweep_and_prune, or spatial_hash. The answers are the same.
    # source_timeout: 2.0       # [s] Older data is UNKNOWN. 0 keeps data for ever. Unset, a costmap has 5 s.
    # By default the node hears an ObstacleArray on `obstacles` and PolygonStamped on `obstacle_polygon`,
    # and either will do. Or list your own sources, each of which must then be heard:
    #
    # sources: [building, people, keep_out]
    # building:
    #   type: map               # Or costmap, which must be renewed.
    #   topic: map
    #   unknown: blocked        # Or free.
    # people:
    #   type: obstacle_array    # Or polygon, polygon_instance or costmap_converter.
    #   topic: tracker/obstacles
    #   timeout: 0.5
    # keep_out:
    #   type: file              # GeoJSON or a map_server YAML, in global_frame.
    #   file: /path/to/keep_out.geojson
