# The demo's scene. Units are metres, degrees and seconds.

# Sent as a map: a floor with a wall around it.
floor: {length: 20.0, width: 12.0, resolution: 0.1}

# Sent as obstacles in every scene.
fixtures:
  rack A: {points: [[3, 7.5], [9, 7.5], [9, 8.7], [3, 8.7]]}
  rack B: {points: [[12, 7.5], [18, 7.5], [18, 8.7], [12, 8.7]]}
  rack C: {points: [[3, 3.3], [9, 3.3], [9, 4.5], [3, 4.5]]}
  rack D: {points: [[12, 3.3], [18, 3.3], [18, 4.5], [12, 4.5]]}
  charging bay:
    points: [[17.6, 0.7], [19.6, 0.7], [19.6, 2.3], [17.6, 2.3], [17.6, 2.05], [19.35, 2.05], [19.35, 0.95], [17.6, 0.95]]
  sign post: {points: [[7, 1.3]], radius: 0.05}
  fence: {points: [[13, 11.9], [13, 10.4], [17, 10.4]], polyline: true, radius: 0.02}

# A path is a list of x, y and yaw. The robot drives it at 1 m/s unless `speed` says otherwise.
scenes:
  - title: Down the main aisle
    path: &aisle [[2, 6.2, 0], [10.5, 6.2, 0], [18, 6.2, 0]]

  - title: The same path, once a pallet has been left in the aisle
    path: *aisle
    obstacles: &pallet
      pallet: {points: [[5.6, 5.9], [6.8, 6.1], [6.67, 6.89], [5.47, 6.69]]}

  - title: Around the pallet
    path: [[2, 6.2, 0], [2.5, 6.2, -25], [4.6, 5.25, 0], [7.6, 5.25, 0], [9.7, 6.2, 20], [18, 6.2, 0]]
    obstacles: *pallet

  - title: Two clear poses, with a thin post between them
    path: [[4, 1.5, 0], [10, 1.5, 0]]

  - title: A turn, sampled at its poses. Each of them is clear
    path: &turn [[2, 6.2, 0], [4.8, 6.2, 0], [7.6, 6.2, 0], [10, 9.2, 90], [10, 10.8, 90]]
    mode: sampled

  - title: The same turn, checked continuously. It cuts the corner
    path: *turn

  - title: Into the charging bay
    path: [[12, 1.5, 0], [18.5, 1.5, 0]]

  - title: A forklift crosses the aisle at 0.6 m/s, and the robot drives at 1 m/s
    path: *aisle
    obstacles: &forklift
      forklift:
        points: [[9.9, 0.3], [11.1, 0.3], [11.1, 1.9], [10.9, 1.9], [10.9, 2.8], [10.75, 2.8], [10.75, 1.9],
                 [10.25, 1.9], [10.25, 2.8], [10.1, 2.8], [10.1, 1.9], [9.9, 1.9]]
        velocity: [0, 0.6]

  - title: The same path and forklift, and the robot drives at 0.6 m/s
    path: *aisle
    obstacles: *forklift
    speed: 0.6

  - title: The obstacle sensor falls silent
    path: *aisle
    silent: true
