# Copy this file, give it your robot's size and braking, and pass it as params_file.
# These are the defaults. docs/guard.md explains them.
/**/velocity_guard:
  ros__parameters:
    # The robot
    robot_radius: 0.0           # [m] live. Set this or one of the next two, or the guard does not start.
    footprint: ""               # live. "[[x, y], ...]" in robot_base_frame. It replaces robot_radius.
    footprint_topic: ""         # Such as Nav2's local_costmap/published_footprint. It replaces both.
    published_padding: -1.0     # [m] The size above holds while that topic shows it, padded by this. -1 is never.
    margin: 0.05                # [m] live. The gap that the robot keeps. It must cover the sensors' errors.
    unseen_speed: 0.1           # [m/s] Into space that no sensor has seen. 0 is never.

    # The base. The proof is only as true as these: docs/guard.md says how to measure them.
    deceleration: 0.0           # [m/s^2] How hard it brakes, at least. 0 takes acceleration.
    angular_deceleration: 0.0   # [rad/s^2] The same on the spot. 0 takes angular_acceleration.
    acceleration: 1.0           # [m/s^2] Only that default. The base may speed up at any rate.
    angular_acceleration: 2.0   # [rad/s^2]
    minimum_turning_radius: 0.0  # [m] Of a car. 0 is a base that can turn on the spot.
    reaction_time: 0.1          # [s] 1 / check_rate, plus the base's delay, plus the lag of odometry's velocity.

    # Commands, named as in Nav2's collision monitor
    cmd_vel_in_topic: cmd_vel_smoothed
    cmd_vel_out_topic: cmd_vel
    enable_stamped_cmd_vel: false  # True for TwistStamped, which Nav2 sends from Kilted on.
    command_timeout: 0.5        # [s] A driver that is silent for longer is stopped.
    check_rate: 25.0            # [Hz] How often a standing command is checked again.

    # Velocity and frames
    odom_topic: odom            # nav_msgs/Odometry
    odom_timeout: 0.3           # [s] Older odometry stops the robot.
    global_frame: odom          # Or map, for a source that is given in it.
    robot_base_frame: base_link
    odom_frame: odom            # What the robot has seen stays put in this frame.
    transform_tolerance: 0.3    # [s] An older transform stops the robot.

    autostart: true             # False waits for a lifecycle manager.
    marker_rate: 5.0            # [Hz] Markers are built only while something subscribes. 0 is never.

    # Obstacles: any source of docs/node.md. Each must be heard, and stay fresh.
    # source_timeout: 0.5       # [s] Older data stops the robot. Unset, a costmap has 5 s.
    sources: [scan]
    scan:
      type: scan
      topic: scan
      self_filter: false        # True for a lidar that sees the robot's own posts.
      empty_is_clear: false     # True for a driver that sends 0 or NaN where it meets nothing, as TurtleBot3's.
      beam_order: unknown       # Or as_listed, or reversed. Knowing these two places a moving scan tighter.
      stamp_at: unknown         # Or start, or end.
