"""One small scene, and one sound, in each format."""

import json

# One scene: a.jpg, 200x100, has a gull and a crow; b.jpg is empty.
SCENE = [("a", "crow", 100, 50, 50, 25), ("a", "gull", 20, 10, 40, 30)]
SIZE = {"original_width": 200, "original_height": 100}
PERCENT = {
    "gull": {"x": 10, "y": 10, "width": 20, "height": 30, "rotation": 0},
    "crow": {"x": 50, "y": 50, "width": 25, "height": 25, "rotation": 0},
}
RECTS = {
    name: {"name": "rect", "x": x, "y": y, "width": width, "height": height}
    for _, name, x, y, width, height in SCENE
}
REGIONS = [
    {"shape_attributes": rect, "region_attributes": {"species": name, "pose": "flying"}}
    for name, rect in RECTS.items()
]
VIA = {
    "a.jpg12": {"filename": "a.jpg", "regions": REGIONS, "file_attributes": {}},
    "b.jpg34": {"filename": "b.jpg", "regions": [], "file_attributes": {}},
}


def quoted(value):
    return '"' + json.dumps(value).replace('"', '""') + '"'


SAMPLES = {
    "deepforest.csv": "image_path,xmin,ymin,xmax,ymax,label\n"
    "a.jpg,20,10,60,40,gull\na.jpg,100,50,150,75,crow\nb.jpg,0,0,0,0,gull\n",
    "roboflow.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\n"
    "a.jpg,200,100,gull,20,10,60,40\na.jpg,200,100,crow,100,50,150,75\nb.jpg,200,100,,,,,\n",
    "make_sense.csv": "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width,"
    "image_height\ngull,20,10,40,30,a.jpg,200,100\ncrow,100,50,50,25,a.jpg,200,100\n",
    "make_sense_bare.csv": "gull,20,10,40,30,a.jpg,200,100\ncrow,100,50,50,25,a.jpg,200,100\n",
    "make_sense_padded.csv": "gull,20,10,40,30,a.jpg,200,100,\ncrow,100,50,50,25,a.jpg,200,100,\n",
    "open_images.csv": "ImageID,Source,LabelName,Confidence,XMin,XMax,YMin,YMax,IsGroupOf\n"
    "a,xclick,gull,1,0.1,0.3,0.1,0.4,0\na,xclick,crow,1,0.5,0.75,0.5,0.75,0\n",
    "cvat.xml": '<annotations><image name="a.jpg" width="200" height="100">'
    '<box label="gull" xtl="20" ytl="10" xbr="60" ybr="40"/>'
    '<polygon label="crow" points="100,50;150,60;120,75"/></image>'
    '<image name="b.jpg" width="200" height="100"/></annotations>',
    "labelme/a.json": {
        "shapes": [
            {"label": "gull", "points": [[60, 40], [20, 10]], "shape_type": "rectangle"},
            {"label": "crow", "points": [[100, 50], [110, 50], [110, 60]], "group_id": 1},
            {"label": "crow", "points": [[140, 70], [150, 70], [150, 75]], "group_id": 1},
        ],
        "imagePath": "..\\photos\\a.jpg",
    },
    "label_studio.json": [
        {
            "data": {"image": "/data/upload/3/0f3a9bc1-a.jpg"},
            "annotations": [
                {"updated_at": "2024-01-01", "result": []},
                {
                    "updated_at": "2024-02-01",
                    "result": [
                        {"id": name, "from_name": "label", **SIZE, "value": value}
                        for name, box in PERCENT.items()
                        for value in (box, box | {"labels": [name]})
                    ],
                },
                {"updated_at": "2024-03-01", "was_cancelled": True, "result": []},
            ],
        }
    ],
    "label_studio_min.json": [
        {
            "image": "/data/local-files/?d=my%20photos/a.jpg",
            "label": [box | SIZE | {"rectanglelabels": [name]} for name, box in PERCENT.items()],
        }
    ],
    "via.json": VIA,
    "via_project.json": {"_via_settings": {}, "_via_img_metadata": VIA},
    "via_1.json": {"a": {"filename": "a.jpg", "regions": dict(enumerate(REGIONS))}},
    "via.csv": "filename,file_size,file_attributes,region_count,region_id,region_shape_attributes,"
    "region_attributes\nb.jpg,34,{},0,0,{},{}\n"
    + "".join(
        f"a.jpg,12,{{}},2,0,{quoted(rect)},{quoted({'bird': {name: True}})}\n"
        for name, rect in RECTS.items()
    ),
    "megadetector.json": {
        "images": [
            {
                "file": "a.jpg",
                "detections": [
                    {"category": "1", "conf": 1, "bbox": [0.1, 0.1, 0.2, 0.3]},
                    {"category": "2", "conf": 1, "bbox": [0.5, 0.5, 0.25, 0.25]},
                ],
            }
        ],
        "detection_categories": {"1": "gull", "2": "crow"},
    },
    "megadetector_list.json": [
        {
            "file": "a.jpg",
            "detections": [
                {"category": "gull", "confidence": 1, "bbox": [20, 10, 60, 40]},
                {"category": "crow", "confidence": 1, "bbox": [100, 50, 150, 75]},
            ],
        }
    ],
    "camera_traps.json": {
        "images": [{"id": "x", "file_name": "a.jpg", "location": 7, "seq_id": "s"}],
        "categories": [{"id": 1, "name": "gull"}, {"id": 2, "name": "crow"}],
        "annotations": [
            {"image_id": "x", "category_id": 1, "bbox_relative": [0.1, 0.1, 0.2, 0.3]},
            {"image_id": "x", "category_id": 2, "bbox_relative": [0.5, 0.5, 0.25, 0.25]},
        ],
    },
}


RAVEN = "Selection\tView\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tSpecies"
SOUNDSCAPE = "Filename,Start Time (s),End Time (s),Low Freq (Hz),High Freq (Hz),Species eBird Code"


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


FORMS = {
    "a.Table.1.selections.txt": "\ufeff" + lines(RAVEN, "1\tS\t3,0\t6,0\t100,5\t900,5\tOwl\t"),
    "a.wav.txt": "3.000000\t6.000000\tOwl\r\n\\\t-1.000000\t-1.000000\r\n",
    "a.BirdNET.results.txt": "3.0\t6.0\tStrix varia_Owl\t0.8\n",
    "a.BirdNET.selection.table.txt": lines(
        "Selection\tBegin Time (S)\tEnd Time (S)\tCommon Name\tConfidence\tBegin Path"
        "\tFile Offset (s)",
        "1\t63\t66\tOwl\t0.8\tD:\\a.WAV\t3",
        "2\t0\t3\tnocall\t1.0\tD:\\a.WAV\t0",
    ),
    "kaleidoscope.csv": lines(
        "INDIR,FOLDER,IN FILE,OFFSET,DURATION,common_name,confidence", "/d,n,a.wav,3,3,Owl,0.8"
    ),
    "all.tsv": lines("filename\tonset\toffset\tevent_label", "a.wav\t3\t6\tOwl"),
    "titled.csv": lines(
        "Dawn survey", "", SOUNDSCAPE, "a.wav,3,6,100.5,900.5,Owl", "Total,3,6,100,900,"
    ),
    "old.ann": "a.wav\tforest\t3\t6\tOwl\n",
    "all.rttm": ";; comment\nSPEAKER a 1 3 3 <NA> <NA> Owl <NA> <NA>\n",
    "birdbox.json": json.dumps(
        {
            "detections": [{"species": "Owl", "time_start": 3, "time_end": 6, "confidence": 0.8}],
            "audio_file": "/data/a.flac",
        }
    ),
}
