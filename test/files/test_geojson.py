import json
import math

import numpy as np
import pytest

import collision_checker as cc

POINT = cc.circle(0)


def feature(kind, coordinates, **members):
    return {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}, **members}


def square(x, half):
    return [[x - half, -half], [x + half, -half], [x + half, half], [x - half, half], [x - half, -half]]


def collection(*features):
    return {"type": "FeatureCollection", "features": features}


SITE = collection(
    feature("Polygon", [square(0, 3), square(0, 1)], id="yard", properties={"name": "not this"}),
    feature("MultiPolygon", [[square(10, 1)], [square(20, 1)]], id=0, properties=None),
    feature("Point", [30, 0, 9], properties={"name": "Säule", "radius": 0.5}),
    feature("LineString", [[39, -2], [39, 2], [43, 2], [43, -2]], properties={"id": "fence"}),
    {
        "type": "Feature",
        "geometry": {
            "type": "GeometryCollection",
            "geometries": [{"type": "MultiPoint", "coordinates": [[50, 0], [54, 0]]}],
        },
    },
)


@pytest.fixture
def load_json(tmp_path):
    def load_json(document, encoding="utf-8"):
        text = document if isinstance(document, str) else json.dumps(document, ensure_ascii=False)
        (tmp_path / "site.geojson").write_text(text, encoding=encoding)
        return cc.load_scene(tmp_path / "site.geojson")

    return load_json


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_feature_is_an_obstacle_with_its_id(load_json, encoding):
    scene = load_json(SITE, encoding)
    results = cc.Checker(scene, POINT).check_paths([[(x, 0, 0)] for x in (0, 22, 32, 40, 52)], clearance=True)
    assert len(scene) == 5
    assert list(results.obstacle) == ["yard", 0, "Säule", "fence", 4]
    assert results.clearance == pytest.approx([1, 1, 1.5, 1, 2], abs=1e-3)


@pytest.mark.parametrize(
    ("document", "clearance"),
    [(feature("Point", [3, 4]), 5), (feature("Point", [3, 4])["geometry"], 5), (collection(), math.inf)],
)
def test_a_lone_feature_a_bare_geometry_and_nothing(load_json, document, clearance):
    assert cc.Checker(load_json(document), POINT).clearance([(0, 0, 0)]) == pytest.approx([clearance])


@pytest.mark.parametrize(
    "members",
    [
        {"properties": {"radius": 0.5, "diameter": 1}},
        {"properties": {"Radius": 0.5, "stroke-width": 2}},
        {"properties": {"radius (mm)": 500}},
        {"radius": 0.5, "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32632"}}},
    ],
)
def test_a_radius_widens_a_feature_in_a_file_and_in_memory(load_json, members):
    post = feature("Point", [3, 4], **members)
    for scene in (load_json(post), [post], [collection(post)]):
        assert cc.Checker(scene, POINT).clearance([(0, 0, 0)]) == pytest.approx([4.5])


def test_coordinates_in_memory_may_be_tuples_and_numpy():
    for coordinates in (((3, 4), (np.float32(3), np.int64(9))), np.array([[3, 4, 1], [3, 9, 1]])):
        line = {"type": "LineString", "coordinates": coordinates}
        assert cc.Checker([line], POINT).clearance([(0, 0, 0)]) == pytest.approx([5])


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ('{"type":\n}', "line 2: not valid JSON"),
        ("", "the file is empty"),
        ('{"type": "Point"', "ends too soon"),
        ("// site\n{}", "line 1: not valid JSON: .* at '// site'"),
        ('{"type": "Point",\n}', "comma"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ('{"type": "FeatureCollection", "features": [1], "features": []}', "'features' is given twice"),
        ([[0, 0], [1, 1]], 'whose "type" is a string'),
        (collection({"type": "Feature", "id": "crate", "geometry": None}), "obstacle 'crate'"),
        (feature("Polygon", square(0, 1)), "not nested as its type requires"),
        (feature("LineString", [square(0, 1)]), r"not nested .* a LineString has \[\[x, y\], ...\]"),
        (feature("Point", [[0, 0]]), "not nested"),
        (feature("MultiPoint", [0, 0]), "not nested"),
        (feature("MultiPolygon", [square(0, 1)]), "not nested"),
        (feature("MultiPolygon", []), "empty"),
        (collection([[0, 0], [1, 1]]), "feature 0 is not a GeoJSON object"),
        (feature("Point", [0, 0], properties={"radius": 1, "Radius": 2}), "both 'radius' and 'Radius'"),
        *(
            (feature("Point", [0, 0], properties={name: 1, "radius": None}), f"whether '{name}' widens it")
            for name in ("r", "R_m", "diameter", "safetyRadius", "radius_ft", "buffer")
        ),
        *(
            (SITE | {"crs": crs}, "longitude and latitude")
            for crs in (
                {"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}},
                {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::4258"}},
                {"type": "EPSG", "properties": {"code": 4326}},
                "epsg:4326",
            )
        ),
        (feature("Circle", [0, 0]), "'Circle' is not a GeoJSON geometry"),
        (feature("Point", ["1", 0]), "without quotes"),
        (feature("Point", [10**400, 0]), "too large"),
        (feature("Point", [math.nan, 0], id="post"), "post"),
        (feature("Point", [0, 0], properties={"radius": "0.5"}), "radius"),
        (feature("Point", [0, 0], properties={"radius": -1}), "radius"),
    ],
)
def test_a_bad_feature_is_never_dropped(load_json, document, message):
    with pytest.raises(ValueError, match=rf"site\.geojson: .*{message}"):
        load_json(document)
