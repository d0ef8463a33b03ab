import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import yaml
from PIL import Image

import collision_checker as cc
from collision_checker.io.maps import read_map

from .mutation import mutations
from .test_geojson import SITE

pytestmark = pytest.mark.filterwarnings("error")

FIELDS = {
    "image": "map.png",
    "resolution": "0.5",
    "origin": "[1, 2, 0]",
    "negate": "0",
    "occupied_thresh": "0.65",
    "free_thresh": "0.196",
}
GREYS = np.array([[0, 89, 90, 128], [205, 206, 255, 100]], dtype=np.uint8)
TRINARY = [[-1, 0, 0, -1], [100, 100, -1, -1]]
POINT = cc.circle(0)
SHARED_MAPS = [
    *(
        f"nav2_maps/{name}"
        for name in ("depot", "depot_speed", "tb3_sandbox", "warehouse", "testmap/testmap")
    ),
    "willow/willow-2010-02-18-0.10",
    "map_modes/data/dummy_maps/dummy_map_lores",
    "map_modes/data/dummy_maps/dummy_map_rot",
    *(
        f"map_modes/tests/maps/dummy_map_{mode}{end}"
        for mode in ("raw", "scale", "trinary")
        for end in ("", "_negate")
    ),
]


@pytest.fixture
def save_map(tmp_path):
    def save_map(picture=None, **changes):
        fields = {name: value for name, value in (FIELDS | changes).items() if value is not None}
        (picture or Image.fromarray(GREYS)).save(tmp_path / fields["image"])
        (tmp_path / "map.yaml").write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
        return tmp_path / "map.yaml"

    return save_map


def expected_occupancy(grey, alpha, settings):
    mode, free, occupied = settings.get("mode"), settings["free_thresh"], settings["occupied_thresh"]
    if mode == "raw":
        return grey if grey <= 100 else -1
    chance = grey / 255 if settings["negate"] else 1 - grey / 255
    if alpha < 255 or (mode in (None, "trinary") and grey == 205 and chance <= free):
        return -1
    if chance >= occupied or chance <= free:
        return 100 if chance >= occupied else 0
    return round(100 * (chance - free) / (occupied - free)) if mode == "scale" else -1


def cell_centres(rows, columns, resolution, origin):
    turned = (columns + 0.5 + 1j * (rows + 0.5)) * resolution * np.exp(1j * origin[2])
    return np.column_stack([origin[0] + turned.real, origin[1] + turned.imag, np.zeros(len(turned))])


@pytest.mark.parametrize("name", SHARED_MAPS)
def test_real_maps_agree_with_the_rule_in_every_cell(shared_data, name):
    file = shared_data / f"{name}.yaml"
    settings = yaml.safe_load(file.read_text())
    with Image.open(file.parent / settings["image"]) as image:
        pixels = np.asarray(image.convert("RGBA"))[::-1]
    rule = np.array(
        [[expected_occupancy(grey, alpha, settings) for alpha in (0, 255)] for grey in range(256)]
    )
    expected = rule[pixels[..., 0], pixels[..., 3] // 255]
    assert np.array_equal(read_map(file).cells, expected)

    rows, columns = np.indices(expected.shape).reshape(2, -1)
    centres = cell_centres(rows, columns, settings["resolution"], settings["origin"])
    hits = cc.Checker(cc.load_scene(file, threshold=100), POINT).collides(centres)
    assert np.array_equal(hits, np.isin(expected, (100, -1)).ravel())


@pytest.mark.parametrize("suffix", ["png", "bmp", "pgm"])
def test_nav2s_own_test_map(shared_data, tmp_path, suffix):
    folder = shared_data / "nav2_maps/testmap"
    text = (folder / "testmap.yaml").read_text().replace("testmap.png", f"{folder}/testmap.{suffix}")
    (tmp_path / "map.yaml").write_text(text)
    found = read_map(tmp_path / "map.yaml")
    drawn = ["".join(".#"[cell // 100] for cell in row) for row in found.cells]
    assert drawn == [
        "." * 10,
        *["####..###."] * 2,
        "#" + "." * 9,
        "#" + "." * 9,
        *["#.....##.."] * 4,
        "#" + "." * 9,
    ]
    assert found.origin == (2, 3, 1)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, TRINARY),
        ({"image": "my map.pgm", "resolution": "5e-1", "negate": "false"}, TRINARY),
        ({"negate": "True"}, [[100, 100, 100, -1], [0, -1, -1, -1]]),
        ({"mode": "Scale"}, [[0, 0, 0, 91], [100, 100, 99, 67]]),
        ({"mode": "raw", "negate": "1"}, [[-1, -1, -1, 100], [0, 89, 90, -1]]),
        ({"occupied_thresh": "1", "free_thresh": "0"}, [[-1, -1, 0, -1], [100, -1, -1, -1]]),
    ],
)
def test_modes(save_map, changes, expected):
    assert read_map(save_map(**changes)).cells.tolist() == expected


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P", "16 bits"])
def test_any_kind_of_pixel_gives_the_same_cells(save_map, mode):
    picture = (
        Image.fromarray(GREYS.astype(np.uint16) * 257)
        if mode == "16 bits"
        else Image.fromarray(GREYS).convert(mode)
    )
    assert read_map(save_map(picture)).cells.tolist() == TRINARY


def test_a_colour_is_its_luma_rounded_down(save_map):
    assert read_map(save_map(Image.new("RGB", (1, 1), (0, 100, 0)), mode="raw")).cells.item() == 58


def blocked(file, **options):
    """Of a map of one row."""
    centres = [(1.25 + x / 2, 2.25, 0) for x in range(read_map(file).cells.size)]
    return cc.Checker(cc.load_scene(file, **options), POINT).collides(centres).astype(int).tolist()


def test_unexplored_grey_is_unknown_under_map_savers_free_thresh(save_map):
    file = save_map(Image.fromarray(np.uint8([[0, 204, 205, 206, 254]])), free_thresh="0.25")
    assert read_map(file).cells.tolist() == [[100, 0, -1, 0, 0]]
    assert blocked(file) == blocked(file, threshold=100) == [1, 0, 1, 0, 0]
    assert blocked(file, unknown="free") == [1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("changes", "greys"),
    [
        ({"mode": "trinary"}, [206, 205, 90, 89, 0]),
        ({"mode": "scale"}, [206, 205, 90, 89, 0]),
        ({"mode": "scale", "negate": "1"}, [49, 50, 165, 166, 255]),
        ({"mode": "raw"}, [19, 20, 64, 65, 100]),
        ({"mode": "raw", "occupied_thresh": "0.3"}, [0, 255, 29, 30, 88]),
    ],
)
def test_with_no_threshold_the_files_own_decide_in_every_mode(save_map, changes, greys):
    file = save_map(Image.fromarray(np.uint8([greys])), **changes)
    assert blocked(file) == [0, 1, 1, 1, 1]
    assert blocked(file, unknown="free") == [0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("colour", "negate", "cell"), [("yellow", 0, -1), ("lime", 0, 100), ("blue", 1, -1), ("magenta", 1, 100)]
)
def test_a_colour_is_the_worse_of_what_map_servers_make_of_it(save_map, colour, negate, cell):
    assert read_map(save_map(Image.new("RGB", (1, 1), colour), negate=negate)).cells.item() == cell


def test_other_greys_and_colours_are_as_in_nav2(save_map):
    assert read_map(save_map(Image.fromarray(GREYS).convert("RGB"))).cells[0, 0] == -1
    assert read_map(save_map(mode="scale", free_thresh="0.25")).cells[0, 0] == 0
    assert read_map(save_map(Image.new("L", (1, 1), 254), free_thresh="0.25")).cells.item() == 0
    assert read_map(save_map(Image.new("RGB", (1, 1), "navy"))).cells.item() == 100


def test_what_is_transparent_is_unknown_except_in_raw_mode(save_map):
    faded = Image.new("LA", (1, 1), (0, 254))
    keyed = Image.new("L", (1, 1), 0)
    keyed.info["transparency"] = 0
    for picture in (faded, keyed):
        cells = [read_map(save_map(picture, mode=mode)).cells.item() for mode in ("trinary", "scale", "raw")]
        assert cells == [-1, -1, 0]


def test_the_options_reach_the_scene(save_map):
    file = save_map(mode="raw")
    unknown, ninety, outside, in_a_corner = (1.25, 2.25, 0), (2.25, 2.75, 0), (0, 0, 0), (2.95, 2.05, 0)

    def hits(**options):
        checker = cc.Checker(cc.load_scene(file, **options), POINT)
        return checker.collides([unknown, ninety, outside, in_a_corner]).tolist()

    assert hits() == [True, True, True, True]
    assert hits(threshold=100) == [True, False, True, True]
    assert hits(unknown="free", threshold=90) == [False, True, True, True]
    assert hits(outside="free", cell_shape="center", threshold=100) == [True, False, False, False]


def test_a_map_is_named_after_its_file(save_map):
    assert cc.Checker(cc.load_scene(save_map()), POINT).check_path([(1.25, 2.75, 0)]).obstacle == "map.yaml"


def test_a_large_image_needs_little_more_than_its_cells(save_map):
    picture = Image.new("L", (6000, 5000), 255)
    picture.putpixel((7, 4000), 0)
    file = save_map(picture, image="map.pgm")
    tracemalloc.start()
    cells = read_map(file).cells
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.argwhere(cells).tolist() == [[999, 7]] and peak < 1.5 * cells.size


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"negate": None, "origin": None}, "it has no origin, negate"),
        ({"resolution": "0,05"}, "line 2: resolution must be a finite number"),
        ({"resolution": "0"}, "resolution"),
        ({"origin": "[1, 2]"}, "line 3: origin must be"),
        ({"origin": "[1, 2, 0"}, "not valid YAML"),
        ({"mode": "raw\nnote:\xa0a\nz: 1"}, "no-break space"),
        ({"mode": "binary"}, "line 7: mode must be one of"),
        ({"occupied_thresh": "65"}, "occupied_thresh <= 1"),
        ({"negate": "0\nnegate: 1"}, "line 5: 'negate' is given twice"),
        ({"resolution": "!!python/object/apply:float ['0.5']"}, "resolution must be a single value"),
    ],
)
def test_a_bad_map_names_the_file_and_the_cause(save_map, changes, message):
    with pytest.raises(ValueError, match=rf"map\.yaml: .*{message}"):
        cc.load_scene(save_map(**changes))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "it is not a PGM"),
        (b"P5 4 2 255 abc", "it is cut off or damaged"),
        (b"P5 20001 20000 255 abc", "400,020,000 cells are more than the limit of 400,000,000"),
        (b"P5 99999 99999 255 abc", "9,999,800,001 cells are more than the limit"),
    ],
)
def test_a_missing_or_broken_image_is_named(save_map, content, cause):
    image = save_map(image="map.pgm").with_suffix(".pgm")
    image.unlink()
    if content is not None:
        image.write_bytes(content)
    with pytest.raises(ValueError, match=rf"cannot read the image .*map\.pgm': {cause}"):
        cc.load_scene(image.with_suffix(".yaml"))


@pytest.mark.parametrize("suffix", ["pgm", "png", "tiff", "gif"])
def test_pillows_limit_is_not_ours_and_stays_as_it_was(save_map, monkeypatch, suffix):
    file = save_map(Image.new("L", (30, 20), 254), image=f"map.{suffix}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert read_map(file).cells.shape == (20, 30) and Image.MAX_IMAGE_PIXELS == 10


def test_an_image_given_for_its_yaml_is_refused(save_map):
    with pytest.raises(ValueError, match="expected a map's YAML"):
        cc.load_scene(save_map().with_suffix(".png"))


def test_pillow_is_imported_only_to_load_a_map():
    code = "import sys, collision_checker.io.scenes; print('PIL' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("damaged", ["map.yaml", "map.png", "map.pgm", "map.bmp", "map.geojson"])
def test_a_damaged_file_is_refused_or_gives_a_whole_scene(save_map, damaged):
    is_image = not damaged.endswith(("yaml", "geojson"))
    file = save_map(image=damaged if is_image else "map.png")
    file.with_suffix(".geojson").write_text(json.dumps(SITE, indent=1))
    loaded = file if is_image else file.with_name(damaged)
    accepted = 0
    for data in mutations(file.with_name(damaged).read_bytes(), 400):
        file.with_name(damaged).write_bytes(data)
        try:
            scene = cc.load_scene(loaded)
        except ValueError as error:
            assert str(error).startswith(str(loaded)) and str(error).isprintable()
        else:
            accepted += 1
            assert len(scene) == (5 if damaged.endswith("geojson") else 1)
            assert cc.Checker(scene, cc.circle(100)).collides([(0, 0, 0)]).all()
    assert accepted
