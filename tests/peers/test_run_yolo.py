"""Each YOLO family gives the boxes of its own framework, on pictures that are not square."""

import cv2
import onnx
import onnxruntime
import pytest
import torch

from frameworks import assert_same_detections, blocky_noise, enlivened, our_rows

PHOTO = "images/sparrows-cc0/images/10392264536_04a4ae14ee_w.jpg"


@pytest.fixture
def pictures(tmp_path):
    sizes = [(256, 150), (106, 256)]
    return [blocky_noise(tmp_path / f"{width}.png", width, height) for width, height in sizes]


@pytest.mark.parametrize(
    ("config", "export"),
    [
        ("yolo11n.yaml", {"dynamic": True}),
        ("yolov8n-pose.yaml", {}),
        ("yolo26n.yaml", {"nms": False}),
    ],
)
def test_ultralytics_exports(pictures, tmp_path, monkeypatch, config, export):
    from ultralytics import YOLO

    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    yolo = YOLO(config)
    enlivened(yolo.model)
    path = yolo.export(format="onnx", imgsz=128, simplify=False, **export)
    exported = YOLO(path, task=yolo.task)
    for picture in pictures:
        scores = exported(picture, conf=1e-6, iou=0.5, imgsz=128)[0].boxes.conf
        lowest = float(scores[:21][-2:].mean())
        theirs = exported(picture, conf=lowest, iou=0.5, imgsz=128)[0].boxes.data
        assert_same_detections(our_rows(path, picture, min_score=lowest), theirs, picture)


@pytest.mark.parametrize("model", ["yolov8n-int8/yolov8n_int8", "yolo26n-int8/yolo26n_int8"])
def test_trained_models_on_a_photograph(data, write, model):
    from ultralytics import YOLO

    path, photo = data / f"models/{model}.onnx", write("a.jpg", (data / PHOTO).read_bytes())
    theirs = YOLO(path, task="detect")(photo, conf=0.5, iou=0.5)[0].boxes.data
    # OpenCV rounds the resized picture to whole numbers, which a quantised model magnifies.
    assert_same_detections(our_rows(path, photo, min_score=0.5), theirs, photo, 4, 0.1)


def test_yolov5(pictures, tmp_path):
    import yolov5
    from yolov5.models.yolo import DetectionModel
    from yolov5.utils.augmentations import letterbox
    from yolov5.utils.general import non_max_suppression, scale_boxes

    torch.manual_seed(0)
    model = enlivened(DetectionModel(f"{yolov5.__path__[0]}/models/yolov5n.yaml", nc=3))
    model.model[-1].export = True
    path = tmp_path / "v5.onnx"
    torch.onnx.export(model, (torch.rand(1, 3, 128, 128),), path, dynamo=False)
    graph = onnx.load(path)
    onnx.helper.set_model_props(graph, {"stride": "32", "names": "{0: 'a', 1: 'b', 2: 'c'}"})
    onnx.save(graph, path)
    for picture in pictures:
        pixels = cv2.imread(str(picture))
        fed = letterbox(pixels, 128, auto=False)[0][..., ::-1].transpose(2, 0, 1)[None] / 255
        answer = model(torch.tensor(fed).float())[0].detach()
        lowest = float(non_max_suppression(answer.clone(), 1e-6, 0.5)[0][19:21, 4].mean())
        theirs = non_max_suppression(answer, lowest, 0.5)[0]
        scale_boxes((128, 128), theirs[:, :4], pixels.shape)
        # YOLOv5 pads by whole pixels but takes off half of the odd one, which is 1 pixel here.
        assert_same_detections(our_rows(path, picture, min_score=lowest), theirs, picture, 1.05)


def test_yolox(data, write):
    from yolox.data.data_augment import preproc
    from yolox.utils import demo_postprocess, postprocess

    path = data / "models/yolox-nano/yolox_nano.onnx"
    photo = write("a.jpg", (data / PHOTO).read_bytes())
    fed, ratio = preproc(cv2.imread(str(photo)), (416, 416))
    answer = onnxruntime.InferenceSession(path).run(None, {"images": fed[None]})[0]
    rows = postprocess(torch.tensor(demo_postprocess(answer, (416, 416))), 80, 0.3, 0.5)[0]
    theirs = {"boxes": rows[:, :4] / ratio, "scores": rows[:, 4] * rows[:, 5], "labels": rows[:, 6]}
    assert_same_detections(our_rows(path, photo, min_score=0.3), theirs, photo, 1, 0.04)


def test_ultralytics_rt_detr(tmp_path, monkeypatch):
    from ultralytics import RTDETR
    from ultralytics.models.rtdetr import RTDETRPredictor

    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    detr = RTDETR("yolov8n-rtdetr.yaml")
    enlivened(detr.model)
    path = detr.export(format="onnx", imgsz=128, simplify=False)
    picture = blocky_noise(tmp_path / "noise.png", 256, 128)
    predictor = RTDETRPredictor(overrides={"conf": 1e-6, "imgsz": 128, "save": False})
    theirs = predictor(picture, model=path)[0].boxes.data
    assert_same_detections(our_rows(path, picture, min_score=1e-6), theirs, picture)
