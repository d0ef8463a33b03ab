/**:
  ros__parameters:
    robot_radius: 0.3
    footprint: ""
    footprint_topic: ""
    global_frame: map
    robot_base_frame: base_link
    transform_tolerance: 0.3
    margin: 0.0
    tolerance: 0.0001
    mode: continuous
    step: 0.0
    heading: given
    clearance: true
    from_robot: false
    lookahead: 0.0
    nominal_speed: 0.5
    nominal_turn_rate: 1.0
    threads: 1
    budget: 200000000
    check_rate: 10.0
    marker_rate: 5.0
    serve_is_path_valid: false
    broadphase: auto
    source_timeout: 2.0
