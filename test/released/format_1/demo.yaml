/**:
  ros__parameters:
    footprint: "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]"
    sources: [map, obstacles]
    map:
      type: map
    obstacles:
      timeout: 1.0
