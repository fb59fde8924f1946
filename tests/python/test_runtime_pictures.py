"""Pictures of more than 8 bits or three bands, turned pictures, and orthomosaics with GeoJSON."""

import json

import numpy as np
import pytest
import rasterio
from PIL import Image, PngImagePlugin
from rasterio import warp

import detmetrics as dm
from detmetrics.media import pictures
from painted import assert_same_rows, boxes_in, detect, end_to_end, paint

MODEL = {"model_config": {"size": 64, "classes": ["bird"]}}
BIRD = (10, 5, 20, 10)
GROUND = {"crs": "EPSG:32633", "transform": rasterio.Affine(0.02, 0, 400_000, 0, -0.02, 5_800_000)}
pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def scene(dark, bright, kind=np.uint16):
    pixels = np.full((48, 64), dark, kind)
    pixels[5:15, 10:30] = bright
    return pixels


def save_raster(path, bands, **options):
    bands = np.asarray(bands)
    shape = dict(zip(("count", "height", "width"), bands.shape, strict=True))
    path.parent.mkdir(exist_ok=True)
    with rasterio.open(path, "w", dtype=bands.dtype, **shape, **options) as file:
        file.write(bands)
    return path


@pytest.mark.parametrize(
    ("name", "bands", "limits"),
    [
        ("grey.png", [scene(100, 4000)], (0, 4095)),
        ("colour.png", [scene(100, 4000)] * 3, (0, 4095)),
        ("colour.tif", [scene(100, 4000)] * 3, (0, 4095)),
        ("centikelvin.tif", [scene(29_000, 31_000)], (28_500, 31_500)),
        ("celsius.tif", [scene(-3.5, 38, np.float32)], (-10, 40)),
    ],
)
def test_a_depth_that_is_not_stated_is_asked_for(tmp_path, name, bands, limits):
    paint(tmp_path / "in/a.png", (64, 48), [])
    folder = save_raster(tmp_path / "in" / name, bands).parent
    with pytest.raises(dm.Error, match="--pixel-range"):
        detect(end_to_end(), folder, **MODEL)
    coco = detect(end_to_end(), folder, pixel_range=limits, restart=True, **MODEL)
    assert boxes_in(coco).tolist() == [list(BIRD)]
    assert coco["info"]["settings"]["pixel_range"] == list(limits)


def test_a_stated_depth_is_used(tmp_path):
    folder, pixels = tmp_path / "in", scene(100, 4000)
    save_raster(folder / "packed.tif", [pixels], nbits=12)
    save_raster(folder / "packed colour.tif", [pixels] * 3, nbits=12)
    Image.fromarray(pixels).save(folder / "tagged.tif", tiffinfo={281: 4095})
    bits = PngImagePlugin.PngInfo()
    bits.add(b"sBIT", bytes([12]))
    Image.fromarray(pixels).save(folder / "low.png", pnginfo=bits)
    Image.fromarray(pixels << 4).save(folder / "shifted.png", pnginfo=bits)
    (folder / "grey.ppm").write_bytes(b"P5 64 48 4095\n" + pixels.astype(">u2").tobytes())
    assert boxes_in(detect(end_to_end(), folder, **MODEL)).tolist() == [list(BIRD)] * 6


@pytest.mark.parametrize(
    ("count", "options"), [(5, {}), (4, {"photometric": "RGB", "alpha": "UNSPECIFIED"})]
)
def test_more_than_three_bands_need_the_model_file(tmp_path, count, options):
    bands = [scene(0, 0, np.uint8)] * (count - 1) + [scene(0, 255, np.uint8)]
    path = save_raster(tmp_path / "field.tif", bands, **options)
    with pytest.raises(dm.Error, match=f'{count} bands(?s:.*)"bands"'):
        detect(end_to_end(), path, **MODEL)
    coco = detect(end_to_end(), path, model_config={"size": 64, "bands": [count, 2, 1]})
    assert boxes_in(coco).tolist() == [list(BIRD)]


def test_run_and_evaluate_agree_on_every_pictures_size(tmp_path, write):
    (folder := tmp_path / "in").mkdir()
    stored = Image.fromarray(scene(0, 255, np.uint8)).convert("RGB")
    xmp = b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'
    upright, turned, text = Image.Exif(), Image.Exif(), PngImagePlugin.PngInfo()
    upright[274], turned[274] = 1, 6
    text.add_itxt("XML:com.adobe.xmp", xmp.decode())
    files = {
        "xmp.jpg": ({"xmp": xmp}, True),
        "overruled.jpg": ({"xmp": xmp, "exif": upright}, False),
        "xmp2.webp": ({"xmp": xmp}, True),
        "xmp3.png": ({"pnginfo": text}, True),
        "xmp4.tif": ({"tiffinfo": {700: xmp}}, True),
        "plain.avif": ({}, False),
        "turned.avif": ({"exif": turned}, True),
        "boxed.jp2": ({}, False),
        "bare.jp2": ({"no_jp2": True}, False),
    }
    for name, (options, _) in files.items():
        stored.save(folder / name, **options)
        write(f"labels/{name.partition('.')[0]}.txt", "0 0.5 0.5 0.5 0.5")
    dm.convert(tmp_path / "labels", tmp_path / "coco.json", to="coco", images=folder)
    expected = {name: (48, 64) if turns else (64, 48) for name, (_, turns) in files.items()}
    for coco in (
        detect(end_to_end(), folder, **MODEL),
        json.loads((tmp_path / "coco.json").read_text()),
    ):
        assert {
            each["file_name"]: (each["width"], each["height"]) for each in coco["images"]
        } == expected


NESTS = [(20, 30, 12, 9), (122, 60, 11, 14), (250, 245, 16, 16), (480, 370, 9, 9)]


@pytest.fixture
def mosaic(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MOSAIC_PIXELS", 100_000)
    grey = np.asarray(Image.open(paint(tmp_path / "whole.png", (500, 390), NESTS)))
    return save_raster(
        tmp_path / "site/mosaic.tif", [grey] * 3 + [grey | 255], tiled=True, **GROUND
    )


def test_a_mosaic_is_read_by_windows_and_gives_what_the_whole_picture_gives(
    mosaic, tmp_path, monkeypatch
):
    asked, read = [], pictures.Raster.read
    monkeypatch.setattr(
        pictures.Raster, "read", lambda *given: asked.append(given[2]) or read(*given)
    )
    windowed = detect(end_to_end(), mosaic, batch=3, **MODEL)["annotations"]
    assert windowed == detect(end_to_end(), tmp_path / "whole.png", **MODEL)["annotations"]
    assert_same_rows([each["bbox"] for each in windowed], NESTS, 0.01)
    assert asked[:-1] == [[64, 64]] * 80


def test_a_mosaic_that_is_cut_short_fails_and_the_run_goes_on(mosaic, tmp_path):
    mosaic.write_bytes(mosaic.read_bytes()[:600_000])
    done = dm.run(end_to_end(), [mosaic, tmp_path / "whole.png"], tmp_path / "out.json", **MODEL)
    assert (done.failed, done.detections) == (1, len(NESTS))


def on_the_ground(box, crs):
    x, y, width, height = box
    xs = 400_000 + 0.02 * (x + width * np.array([0, 0, 1, 1, 0]))
    ys = 5_800_000 - 0.02 * (y + height * np.array([0, 1, 1, 0, 0]))
    return np.transpose(warp.transform(GROUND["crs"], crs, xs, ys)).tolist()


def features(boxes, crs, /, **members):
    shapes = [{"type": "Polygon", "coordinates": [on_the_ground(box, crs)]} for box in boxes]
    listed = [
        {"type": "Feature", "geometry": each, "properties": {"Species": "bird"}} for each in shapes
    ]
    return {"type": "FeatureCollection", "features": listed, **members}


def test_detections_are_written_in_degrees(mosaic, tmp_path):
    done = dm.run(end_to_end(), mosaic, tmp_path / "found.geojson", **MODEL)
    found = json.loads(done.output.read_text())
    assert found["type"] == "FeatureCollection"
    assert found["features"][0]["properties"] == {
        "label": "bird",
        "score": 0.9,
        "image": "mosaic.tif",
    }
    rings = [np.ravel(each["geometry"]["coordinates"]) for each in found["features"]]
    assert_same_rows(rings, [np.ravel(on_the_ground(box, "EPSG:4326")) for box in NESTS], 1e-9)
    with pytest.raises(dm.Error, match="has no georeference"):
        dm.run(end_to_end(), tmp_path / "whole.png", tmp_path / "none.geojson", **MODEL)


@pytest.mark.parametrize("output", ["found.json", "found.geojson"])
@pytest.mark.parametrize(
    ("crs", "named"),
    [("EPSG:4326", None), ("EPSG:32633", None), ("EPSG:3857", "urn:ogc:def:crs:EPSG::3857")],
)
def test_truth_is_read_from_geojson_in_any_coordinates(mosaic, tmp_path, write, crs, named, output):
    members = {"crs": {"type": "name", "properties": {"name": named}}} if named else {}
    truth = write(
        "truth.geojson", features([*NESTS, (300, 9, 9, 9), (900, 9, 9, 9)], crs, **members)
    )
    result = dm.run(end_to_end(), mosaic, tmp_path / output, truth=truth, iou=0.99, **MODEL).result
    assert (result.overall.tp, result.overall.fp, result.overall.fn) == (4, 0, 1)
    assert "left out 1 feature" in result.warnings[0]


def test_geojson_that_lies_elsewhere_is_refused_and_the_report_crops_a_mosaic(
    mosaic, tmp_path, write, cli
):
    found = dm.run(end_to_end(), mosaic, tmp_path / "found.json", **MODEL).output
    far = write("far.geojson", features([(9000, 9, 9, 9)], "EPSG:4326"))
    assert "no feature lies on" in cli("evaluate", far, found, "--images", mosaic.parent).err
    truth = write("truth.geojson", features(NESTS[:3], "EPSG:4326"))
    cli("evaluate", truth, found, "--images", mosaic.parent, "--html", tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().count("data:image/jpeg") == 1
