"""Writes the fuzzer's first inputs to corpus/, and the files that it needs beside them."""

import io
import json
from pathlib import Path

from PIL import Image

import detmetrics as dm
from outlines import keypoint_scene, mask_scene
from painted import save_onnx
from samples import FORMS, SAMPLES, SOUNDSCAPE
from scenes import random_scene

BIRDS = Path(__file__).parents[2] / "examples" / "birds"
NOON = "2026-05-01T12:00:00+02:00"


def picture(kind):
    exif, saved = Image.Exif(), io.BytesIO()
    exif[0x112] = 6
    exif.get_ifd(0x8769)[0x9003] = "2024:05:31 06:15:00"
    Image.new("L", (3, 2)).save(saved, kind, exif=exif.tobytes())
    return saved.getvalue()


def seeds():
    for name, content in (SAMPLES | FORMS).items():
        kind = name.partition("/")[0].rpartition(".")[2]
        yield {"tsv": "txt", "ann": "txt"}.get(kind, kind), content
    yield "json", random_scene(0, images=2, most=3)[0]
    yield "keypoints", keypoint_scene(0, 1)[0]
    for shape in ("mask", "polygon"):
        yield shape, mask_scene(3, 1)[0]
    yield "polygon", SAMPLES["via.json"]
    yield "polygon", SAMPLES["label_studio.json"]
    corners = "<xmin>1</xmin><ymin>2</ymin><xmax>8</xmax><ymax>9</ymax>"
    yield (
        "voc",
        f"<annotation><object><name>a</name><bndbox>{corners}</bndbox></object></annotation>",
    )
    yield "yolo", "0 0.5 0.5 0.1 0.2\n1 0.1 0.1 0.4 0.1 0.4 0.3\n"
    yield "yaml", "names:\n  0: 'gull' # bird\n  1: crow\nval: [a, b]\n"
    yield "names", "gull\ncrow\n"
    yield "conditions", "image;date;time;wind\na.jpg;31/05/2024;6:15 PM;1,5\nb;May 3, 2024;;\n"
    yield "uem", "a 1 0 10\n"
    yield "wkt", 'image,label,geometry\na.jpg,x,"POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 8 1, 8 4))"\n'
    yield "hawkears", "3.00\t6.00\tBADO;0.800\n"
    yield "csv", "file,start_ms,duration,fmin (kHz),fmax (kHz),species\na.wav,30,00:00:03,1,2,owl\n"
    yield "csv", "file,species\na.jpg,fox;deer\nb.jpg,empty\n"
    yield "csv", "row_id,wren,owl\nmarsh_5,1,0\nmarsh_10,0,1\n"
    yield (
        "csv",
        "wi_taxon_id,deployment_id,image_id,filename,genus,common_name\n1,d,i,a.jpg,V,fox\n",
    )
    yield "mot", "1,1,20,10,40,30,1,1,1\n2,1,22,10,40,30,0,7,1\n"
    yield "dota", "a 0.9 100 50 150 100 100 150 50 100\n"
    yield "yolo", "imagesource:x\n100 50 150 100 100 150 50 100 ship 0\n"
    yield "yolo", "0,0,99,99,0,0,0,0\n200,200,40,20,1,4,0,0\n"
    yield "yolo", "Car 0 0 0 100 100 200 150 1 1 1 1 1 1 1\n"
    yield "yolo", "0 .3 .7 .1 .2 .28 .7 2 .29 .71 2 .9 3\n"
    yield "json", {"predictions": [{"filepath": "a.jpg", "prediction": "1;a;b;c;d;e;f"}]}
    header = "deploymentID,mediaID,eventStart,eventEnd,observationLevel,observationType"
    yield "observations", f"{header}\nd,,{NOON},{NOON},event,animal\n"
    yield "taxonomy", "name,family,genus,species\ngull,Laridae,Larus,canus\n"
    yield "class_scores", "class,score\ngull,0.5\n"
    point = {"geometry": {"type": "Point", "coordinates": [1, 2]}, "properties": {"label": "a"}}
    yield "geojson", {"type": "FeatureCollection", "features": [point]}
    yield from ((name, (BIRDS / f"{name}.csv").read_bytes()) for name in ("judged", "counted"))
    save_onnx(Path("model.onnx"), {"boxes": [[1.0, 2.0]]})
    yield "onnx", Path("model.onnx").read_bytes()
    yield "rle", "l04800P2"
    yield "model", {"version": 1, "family": "yolox", "size": [64, 32], "classes": {"1": "a"}}
    yield "score", "precision=0.9"
    yield "baseline", dm.evaluate("labels.csv", "labels.csv").to_baseline()
    yield from (
        ("picture", picture(kind))
        for kind in ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "JPEG2000")
    )


Path("labels.csv").write_text(SAMPLES["roboflow.csv"])
Path("sounds.csv").write_text(f"{SOUNDSCAPE}\na.wav,3,6,100,900,owl\n")
for folder in ("numbered", "camtrap", "mosaic", "corpus"):
    Path(folder).mkdir(exist_ok=True)
Path("mosaic/a.tif").write_bytes(picture("TIFF"))
Path("survey.csv").write_bytes((BIRDS / "survey.csv").read_bytes())
Path("camtrap/media.csv").write_text(f"mediaID,deploymentID,timestamp,filePath\nm,d,{NOON},a.jpg\n")
Path("numbered/a.txt").write_text("1 0.5 0.5 0.1 0.1\n")
for number, (target, content) in enumerate(seeds()):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    body = text if isinstance(text, bytes) else text.encode()
    Path(f"corpus/seed{number}").write_bytes(f"{target}\n".encode() + body)
