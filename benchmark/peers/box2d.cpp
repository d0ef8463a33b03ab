// Box2D 2.4 with every loop in C++. Its 1 cm skin is set to zero, so that it sees the same shapes as the rest.
#include <box2d/b2_distance.h>
#include <box2d/b2_time_of_impact.h>
#include <box2d/box2d.h>

#include <cmath>
#include <cstdint>
#include <vector>

namespace {

struct Pose {
  double x, y, yaw;
  b2Vec2 position() const { return b2Vec2(x, y); }
  b2Transform transform() const { return b2Transform(position(), b2Rot(yaw)); }
};

const b2Transform IDENTITY(b2Vec2(0, 0), b2Rot(0));

b2AABB grown(b2AABB box, float by) { return {box.lowerBound - b2Vec2(by, by), box.upperBound + b2Vec2(by, by)}; }

// Calls visit(index) for each leaf that overlaps the box, until that returns false.
template <class Visit>
void query(const b2DynamicTree& tree, const b2AABB& box, Visit visit) {
  struct Callback {
    const b2DynamicTree& tree;
    Visit& visit;
    bool QueryCallback(int proxy) { return visit(int(intptr_t(tree.GetUserData(proxy)))); }
  } callback{tree, visit};
  tree.Query(&callback, box);
}

}  // namespace

struct World {
  std::vector<b2PolygonShape> obstacles;
  std::vector<b2AABB> boxes;
  b2DynamicTree tree;
  b2PolygonShape robot;
  float reach;
  std::vector<int> near;

  b2AABB robot_box(const b2Transform& at) const {
    b2AABB box;
    robot.ComputeAABB(&box, at, 0);
    return box;
  }

  b2AABB path_box(const Pose* path, int length) const {
    b2AABB box{path->position(), path->position()};
    for (int pose = 1; pose < length; pose++) box.Combine({path[pose].position(), path[pose].position()});
    return grown(box, reach);
  }

  void gather(const b2AABB& box) {
    near.clear();
    query(tree, box, [&](int obstacle) { return near.push_back(obstacle), true; });
  }

  bool collides(const Pose& pose) const {
    b2Transform at = pose.transform();
    b2AABB box = robot_box(at);
    bool hit = false;
    query(tree, box, [&](int obstacle) {
      hit = b2TestOverlap(box, boxes[obstacle]) && b2TestOverlap(&robot, 0, &obstacles[obstacle], 0, at, IDENTITY);
      return !hit;
    });
    return hit;
  }

  float distance(int obstacle, const b2Transform& at) const {
    b2DistanceInput input;
    input.proxyA.Set(&robot, 0);
    input.proxyB.Set(&obstacles[obstacle], 0);
    input.transformA = at;
    input.transformB = IDENTITY;
    input.useRadii = false;
    b2SimplexCache cache;
    cache.count = 0;
    b2DistanceOutput output;
    b2Distance(&output, &cache, &input);
    return output.distance;
  }

  bool sweeps_into(int obstacle, const Pose& start, const Pose& end) const {
    const b2Vec2 zero(0, 0);
    b2TOIInput input;
    input.proxyA.Set(&robot, 0);
    input.proxyB.Set(&obstacles[obstacle], 0);
    input.sweepA = {zero, start.position(), end.position(), float(start.yaw), float(end.yaw), 0};
    input.sweepB = {zero, zero, zero, 0, 0, 0};
    input.tMax = 1;
    b2TOIOutput output;
    b2TimeOfImpact(&output, &input);
    return output.state != b2TOIOutput::e_separated;
  }

  int first_blocked(const Pose* path, int length) {
    gather(path_box(path, length));
    for (int segment = 0; segment < length - 1 && !near.empty(); segment++) {
      b2AABB box = path_box(path + segment, 2);
      for (int obstacle : near)
        if (b2TestOverlap(box, boxes[obstacle]) && sweeps_into(obstacle, path[segment], path[segment + 1]))
          return segment;
    }
    return -1;
  }

  float clearance_at_poses(const Pose* path, int length) {
    for (float range = 1; range < 1e6; range *= 2) {
      gather(grown(path_box(path, length), range));
      float least = range;
      for (int stride : {10, 1})  // a coarse pass first tightens the bound
        for (int pose = 0; pose < length && least > 0; pose += stride) {
          b2Transform at = path[pose].transform();
          b2AABB box = robot_box(at);
          for (int obstacle : near)
            if (b2TestOverlap(grown(box, least), boxes[obstacle])) least = b2Min(least, distance(obstacle, at));
        }
      if (least < range) return least;
    }
    return INFINITY;
  }
};

extern "C" {

// Obstacles must be convex, with at most b2_maxPolygonVertices.
World* create(const double* vertices, const int64_t* offsets, int count, double half_length, double half_width) {
  auto* world = new World;
  world->obstacles.resize(count);
  world->boxes.resize(count);
  for (intptr_t index = 0; index < count; index++) {
    b2Vec2 points[b2_maxPolygonVertices];
    int corners = 0;
    for (int64_t vertex = offsets[index]; vertex < offsets[index + 1]; vertex++)
      points[corners++].Set(vertices[2 * vertex], vertices[2 * vertex + 1]);
    b2PolygonShape& obstacle = world->obstacles[index];
    obstacle.Set(points, corners);
    obstacle.m_radius = 0;
    obstacle.ComputeAABB(&world->boxes[index], IDENTITY, 0);
    world->tree.CreateProxy(world->boxes[index], (void*)index);
  }
  world->robot.SetAsBox(half_length, half_width);
  world->robot.m_radius = 0;
  world->reach = std::hypot(half_length, half_width);
  return world;
}

void destroy(World* world) { delete world; }

void collides(World* world, const Pose* poses, int count, int, double* hits) {
  for (int pose = 0; pose < count; pose++) hits[pose] = world->collides(poses[pose]);
}

void first_blocked(World* world, const Pose* paths, int count, int length, double* segments) {
  for (int path = 0; path < count; path++) segments[path] = world->first_blocked(paths + path * length, length);
}

void clearance_at_poses(World* world, const Pose* paths, int count, int length, double* gaps) {
  for (int path = 0; path < count; path++) gaps[path] = world->clearance_at_poses(paths + path * length, length);
}
}
