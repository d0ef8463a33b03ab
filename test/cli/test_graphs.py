"""`check --graph`."""

import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

LONG = "[[0.8, 0.2], [-0.4, 0.2], [-0.4, -0.2], [0.8, -0.2]]"
CORNER = {1: (0, 0), 2: (4, 0), 3: (4, 4)}


def features_of(nodes, edges):
    """Each edge is its id, its start and its end."""
    points = [({"id": name}, {"type": "Point", "coordinates": place}) for name, place in nodes.items()]
    lines = [(dict(zip(("id", "startid", "endid"), edge)), {"type": "MultiLineString"}) for edge in edges]
    return [{"type": "Feature", "properties": own, "geometry": geometry} for own, geometry in points + lines]


@pytest.fixture
def check(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(features, posts, *options, robot=("--footprint", LONG)):
        Path("graph.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
        Path("posts.json").write_text(
            json.dumps({"type": "MultiPoint", "coordinates": posts, "radius": 0.05})
        )
        return run("--obstacles", "posts.json", "--graph", "graph.geojson", *robot, *options)

    return check


def records(out):
    return [json.loads(line) for line in out.splitlines()]


@pytest.mark.parametrize(
    ("post", "on_the_spot", "rounded"), [((4.55, 0.55), 1, 0), ((3.6, 0.4), 0, 1), ((2, 2), 0, 0)]
)
def test_a_turn_is_blocked_though_its_edges_are_free(check, post, on_the_spot, rounded):
    graph = features_of(CORNER, [(10, 1, 2), (11, 2, 3)])
    for options, expected in (((), on_the_spot), (("--corner-radius", "1.2"), rounded)):
        status, out, _ = check(graph, [post], *options)
        assert status == expected and f"0 of 2 edges and {expected} of 1 turns are blocked" in out
        assert ("blocked    turn at node 2, edge 10 to 11" in out) == bool(expected)


def swept(record, nodes):
    """Shapely's robot at close poses, worked out from the graph alone."""
    a, b, *c = (complex(*nodes[node]) for node in record["nodes"])
    shares, yaw = np.linspace(0, 1, 150), np.angle(b - a)
    places, yaws = a + (b - a) * shares, np.full(150, yaw)
    if c:
        turn, radius = np.angle((c[0] - b) / (b - a)), record["corner_radius"]
        yaws, side = yaw + turn * shares, 1j * np.sign(turn) * radius
        centre = b + np.exp(1j * yaw) * (side - radius * abs(math.tan(turn / 2)))
        places = centre - side * np.exp(1j * yaws)
        if c[0] == a:  # either way round
            places, yaws = np.full(150, b), shares * math.tau
    corners = places[:, None] + np.exp(1j * yaws)[:, None] * (np.array(json.loads(LONG)) @ (1, 1j))
    return shapely.polygons(np.stack([corners.real, corners.imag], axis=-1))


@pytest.mark.parametrize("radius", ["0", "0.7"])
def test_every_edge_and_turn_agrees_with_shapely(check, radius):
    rng = np.random.default_rng(1)
    nodes, posts = dict(enumerate(rng.uniform(0, 9, (7, 2)).tolist())), rng.uniform(0, 9, (9, 2)).tolist()
    pairs = [pair for pair in itertools.permutations(nodes, 2) if rng.random() < 0.45]
    status, out, _ = check(
        features_of(nodes, [(100 + n, *pair) for n, pair in enumerate(pairs)]),
        posts,
        "--json",
        "--corner-radius",
        radius,
    )
    found = records(out)
    turns = {(a, b, d) for (a, b), (c, d) in itertools.product(pairs, pairs) if b == c}
    assert status == 1 and {tuple(record["nodes"]) for record in found} == turns | set(pairs)
    assert any(record["corner_radius"] for record in found) == (radius != "0")
    for record in found:
        gap = shapely.distance(swept(record, nodes), shapely.multipoints(posts)).min() - 0.05
        assert gap - 0.01 < record["clearance"] <= gap + 1e-9 if record["free"] else gap < 0.01, record


def test_a_corner_that_nav2_may_leave_sharp_is_checked_on_the_spot_too(check):
    nodes = {1: (0, 0), 2: (4, 0), 3: (4, 1.5), 4: (8, 1.5), 5: (8, 2)}
    graph = features_of(nodes, [(1, 1, 2), (2, 2, 3), (3, 3, 4), (4, 4, 5)])
    _, out, _ = check(graph, [(0, 9)], "--corner-radius", "1", "--json")
    turns = [(record["nodes"][1], record["corner_radius"]) for record in records(out)[4:]]
    assert turns == [(2, 1), (3, 1), (3, 0), (4, 0)]


def test_an_edge_of_no_length_hides_no_turn(check):
    graph = features_of(CORNER | {7: (4, 0)}, [(10, 1, 2), (12, 2, 7), (11, 7, 3)])
    status, out, _ = check(graph, [(4.55, 0.55)])
    assert status == 1 and "0 of 3 edges and 1 of 1 turns" in out and "edge 10 to 11" in out


def test_the_tightest_are_ranked_and_drawn(check):
    graph = features_of(CORNER, [(10, 1, 2), (11, 2, 3), (11, 1, 3)])
    status, out, _ = check(
        graph, [(1, -0.6), (4.5, 3), (2, 2)], "--plot", "graph.png", robot=("--radius", "0.3")
    )
    assert status == 1 and [line.split(" from ")[0].split(": hits")[0] for line in out.splitlines()] == [
        "COLLISION  graph.geojson: 1 of 3 edges are blocked",
        "  blocked    edge 11, node 1 to 3",
        "  tightest   edge 11, node 2 to 3: 0.150 m",
        "  tightest   edge 10, node 1 to 2: 0.250 m",
    ]
    colours = {tuple(colour) for _, colour in Image.open("graph.png").convert("RGB").getcolors(10**6)}
    assert {(0xE0, 0x3C, 0x14), (0x00, 0xA0, 0x70)} <= colours


def test_samples_prove_nothing(check):
    graph = features_of(CORNER, [(10, 1, 2)])
    status, out, _ = check(graph, [(2, 0)], "--mode", "sampled")
    assert status == 0 and "not proved" in out
    assert check(graph, [(2, 0)], "--mode", "sampled", "--require-proof")[0] == 2


@pytest.mark.parametrize(
    ("index", "member", "change", "words"),
    [
        (3, "properties", {"id": 10, "startid": 1, "endid": 9}, 'feature 3 (id 10): its "endid" is 9'),
        (3, "properties", {"id": 10, "endid": 2}, 'feature 3 (id 10): its properties have no "startid"'),
        (3, "properties", {"id": 10, "startid": "1", "endid": 2}, "without quotes"),
        (3, "geometry", None, "feature 3 (id 10): its geometry"),
        (3, "geometry", {"type": "Polygon"}, "feature 3 (id 10): its geometry"),
        (1, "properties", None, 'feature 1: its properties have no "id"'),
        (1, "properties", {"id": "\x1b[2J"}, r"feature 1 (id \"\u001b[2J\")".replace('\\"', '"')),
        (1, "properties", {"id": 1}, "feature 1 (id 1): a node in another place"),
        (1, "properties", {"id": 2, "frame": "floor_2"}, "frame 'floor_2' and node 1 in 'map'"),
        (1, "geometry", {"type": "Point", "coordinates": []}, "feature 1 (id 2): it has no coordinates"),
        (1, "geometry", {"type": "Point", "coordinates": [1]}, "feature 1 (id 2): each position"),
        (1, "geometry", {"type": "Point", "coordinates": [math.nan, 0]}, "feature 1 (id 2): coordinates"),
    ],
)
def test_a_malformed_graph_is_refused_by_its_feature(check, index, member, change, words):
    graph = features_of(CORNER, [(10, 1, 2), (11, 2, 3)])
    graph[index][member] = change
    status, out, err = check(graph, [(9, 9)], "--json")
    assert (status, json.loads(out)["status"]) == (2, "UNKNOWN") and words in err and "graph.geojson" in err


def test_what_nav2_does_not_read_is_warned_of(check):
    graph = features_of(CORNER, [(10, 1, 2)])
    graph[3]["geometry"] = {"type": "LineString", "coordinates": [[0, 0], [2, 2], [4, 0]]}
    status, _, err = check([*graph, {"geometry": shapely.box(0, 0, 1, 1).__geo_interface__}], [(2, 0)])
    assert status == 1 and "feature 3 (id 10) is drawn off" in err and "feature 4 is neither" in err
    assert "no edges" in check(graph[:3], [(2, 0)])[2]


@pytest.mark.parametrize(
    "option", ["--heading given", "--start leave", "--corner-radius -1", "--corner-radius nan"]
)
def test_options_that_do_not_fit_are_refused(check, option):
    status, _, err = check(features_of(CORNER, [(10, 1, 2)]), [(9, 9)], *option.split())
    assert status == 2 and option.split()[0] in err


def test_a_file_source_with_a_footprint_of_its_own_is_not_passed_for_a_smaller_robot(check):
    own = f"beams: {{type: file, file: posts.json, footprint: '{LONG}'}}"
    Path("robot.yaml").write_text(f"/**: {{ros__parameters: {{robot_radius: 0.1, sources: [beams], {own}}}}}")
    status, _, err = check(features_of(CORNER, [(10, 1, 2)]), [(2, 0.2)], robot=("--params", "robot.yaml"))
    assert status == 1 and "beams.footprint is joined" in err
