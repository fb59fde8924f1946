"""Generated 20 MP frames: real sparrows, cut from photographs and pasted small on a plain field."""

import json

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

FRAME = (5200, 3900)


def cutouts(folder):
    """Each bird that stands clear of the others, with a rim around it, and its box in that crop."""
    coco = json.loads((folder / "gt_coco.json").read_text())
    for image in coco["images"]:
        boxes = [each["bbox"] for each in coco["annotations"] if each["image_id"] == image["id"]]
        for x, y, width, height in boxes:
            rim = round(0.2 * max(width, height))
            left, top = max(x - rim, 0), max(y - rim, 0)
            right = min(x + width + rim, image["width"])
            bottom = min(y + height + rim, image["height"])
            inside = [
                a < right and a + w > left and b < bottom and b + h > top for a, b, w, h in boxes
            ]
            if sum(inside) == 1:
                with Image.open(folder / "images" / image["file_name"]) as photo:
                    yield photo.crop((left, top, right, bottom)), (x - left, y - top, width, height)


def paste(frame, cutout, centre, length):
    """Blends a bird in, `length` pixels long, and returns its box."""
    crop, box = cutout
    scale = length / max(box[2:])
    size = [round(side * scale) for side in crop.size]
    x, y, width, height = (value * scale for value in box)
    corner = round(centre[0] - x - width / 2), round(centre[1] - y - height / 2)
    mask = Image.new("L", size)
    rim = length / 12
    ImageDraw.Draw(mask).rectangle((x - rim, y - rim, x + width + rim, y + height + rim), fill=255)
    frame.paste(
        crop.resize(size, Image.LANCZOS), corner, mask.filter(ImageFilter.GaussianBlur(rim / 2))
    )
    return [corner[0] + x, corner[1] + y, width, height]


def seams(length, tile):
    """The far edges of the tiles along a side, at the default overlap."""
    steps = -((tile - length) // (tile - round(0.2 * tile)))
    return [i * (length - tile) // steps + tile for i in range(steps)]


def make_frames(sparrows, folder, count, tile, lengths):
    """Writes the frames and returns the truth's path. Two birds in three sit on a seam."""
    random = np.random.default_rng(0)
    birds = list(cutouts(sparrows))
    (folder / "frames").mkdir(parents=True)
    truth = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "bird"}]}
    for number in range(count):
        field = random.normal((128, 124, 100), 6, (39, 52, 3)).astype(np.uint8)
        frame = Image.fromarray(field).resize(FRAME, Image.BILINEAR)
        for x in seams(FRAME[0], tile)[::2]:
            for y in seams(FRAME[1], tile)[::2]:
                seam = ["corner", "edge", "none"][len(truth["annotations"]) % 3]
                centre = x - tile / 2 * (seam == "none"), y - tile / 2 * (seam != "corner")
                box = paste(
                    frame, birds[random.integers(len(birds))], centre, random.uniform(*lengths)
                )
                place = {"seam": "clear" if seam == "none" else "across"}
                truth["annotations"].append(
                    {"image_id": number, "category_id": 1, "bbox": box, "attributes": place}
                )
        frame.save(folder / "frames" / f"{number}.jpg", quality=92)
        truth["images"].append({"id": number, "file_name": f"{number}.jpg"})
    (folder / "truth.json").write_text(json.dumps(truth))
    return folder / "truth.json"


def centred_views(folder, tile):
    """Each bird of the first frame in the middle of a tile of its own: the best that tiles do."""
    truth = json.loads((folder / "truth.json").read_text())
    (folder / "centred").mkdir()
    truth["images"] = []
    with Image.open(folder / "frames/0.jpg") as frame:
        for number, bird in enumerate(truth["annotations"]):
            x, y, width, height = bird["bbox"]
            left, top = round(x + (width - tile) / 2), round(y + (height - tile) / 2)
            view = frame.crop((left, top, left + tile, top + tile))
            view.save(folder / f"centred/{number}.bmp")
            bird |= {"image_id": number, "bbox": [x - left, y - top, width, height]}
            truth["images"].append({"id": number, "file_name": f"{number}.bmp"})
    (folder / "centred.json").write_text(json.dumps(truth))
    return folder / "centred", folder / "centred.json"
