/**/collision_checker:
  ros__parameters:
    robot_radius: 0.3
    sources: [map, people]
    map: {type: map}
    people: {type: obstacle_array, topic: tracker/obstacles, timeout: 0.5}
