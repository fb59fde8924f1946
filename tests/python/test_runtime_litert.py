"""TensorFlow Lite's detectors, and classifiers of sound in either kind of file."""

import json
import zipfile

import numpy as np
import pytest
import soundfile
from PIL import Image
from test_sound_runs import save_model

import detmetrics as dm
from detmetrics import sound
from painted import boxes_in, detect
from tflite_files import Graph


@pytest.fixture
def picture(tmp_path):
    Image.new("RGB", (128, 64), (204, 102, 0)).save(tmp_path / "orange.png")
    return tmp_path / "orange.png"


def brightest(graph, source, kind):
    """The most of red, green and blue."""
    if kind != "float32":
        source = graph.apply("DEQUANTIZE", [source], graph.tensor([1, 64, 64, 3]))
    return graph.apply(
        "REDUCE_MAX", [source, graph.constant([1, 2], "int32")], graph.tensor([1, 3])
    )


def ssd(path, kind):
    """It scores a class for each colour, on the second of two anchors."""
    graph = Graph()
    source = graph.tensor([1, 64, 64, 3], kind, None if kind == "float32" else 1 / 128, 128)
    weights = graph.constant([[[0, 0, 0], [0, 0, 0]]])
    gains = graph.constant([[[0, 0, 0], [1, 0, 0]]])
    scores = graph.apply("MUL", [gains, brightest(graph, source, kind)], graph.tensor([1, 2, 3]))
    scores = graph.apply("ADD", [scores, weights], graph.tensor([1, 2, 3]))
    anchors = graph.constant([[0.5, 0.5, 1, 1], [0.5, 0.25, 0.5, 0.25]])  # y, x, height and width.
    outputs = [graph.tensor(shape) for shape in ([1, 5, 4], [1, 5], [1, 5], [1])]
    options = {"max_detections": 5, "max_classes_per_detection": 1, "num_classes": 3}
    options |= {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.5}
    options |= dict.fromkeys(["x_scale", "y_scale", "w_scale", "h_scale"], 1.0)
    inputs = [graph.constant(np.zeros((1, 2, 4))), scores, anchors]
    graph.apply("TFLite_Detection_PostProcess", inputs, *outputs, custom=options)
    graph.save(path, source, [outputs[i] for i in (2, 0, 3, 1)])  # As TensorFlow 2 lists them.
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("labelmap.txt", "robin\n???\njay\n")
    return path


def test_the_detection_operator_gets_the_pictures_own_bytes(picture, tmp_path):
    coco = detect(ssd(tmp_path / "ssd.tflite", "uint8"), picture)
    assert boxes_in(coco).tolist() == [[16, 16, 32, 32]]
    assert coco["annotations"][0]["score"] == pytest.approx((204 - 128) / 128)
    assert coco["categories"] == [{"id": 0, "name": "robin"}, {"id": 2, "name": "jay"}]

    floats = ssd(tmp_path / "floats.tflite", "float32")
    with pytest.raises(dm.Error, match="does not say how they are scaled"):
        detect(floats, picture)
    coco = detect(floats, picture, model_config={"mean": 127.5, "std": 127.5})
    assert coco["annotations"][0]["score"] == pytest.approx(0.6)


def test_a_quantised_yolo_gives_shares_of_its_input(picture, tmp_path):
    graph = Graph()
    source = graph.tensor([1, 64, 64, 3], "int8", 1 / 255, -128)
    answer = np.zeros((1, 5, 84))
    answer[0, 0] = np.linspace(0, 1, 84)
    answer[0, :4, 7] = [0.5, 0.5, 0.25, 0.125]
    red = graph.apply(
        "FULLY_CONNECTED",
        [brightest(graph, source, "int8"), graph.constant([[1, 0, 0]]), -1],
        graph.tensor([1, 1]),
    )
    place = graph.constant(np.arange(5 * 84).reshape(answer.shape) == 4 * 84 + 7)
    score = graph.apply("MUL", [place, red], graph.tensor([1, 5, 84]))
    rows = graph.apply("ADD", [score, graph.constant(answer)], graph.tensor([1, 5, 84]))
    output = graph.apply("QUANTIZE", [rows], graph.tensor([1, 5, 84], "int8", 1 / 200, -128))
    model = graph.save(tmp_path / "yolo.tflite", source, [output])
    with zipfile.ZipFile(model, "a") as archive:
        archive.writestr(
            "metadata.json", json.dumps({"author": "Ultralytics", "names": {0: "bird"}})
        )
    coco = detect(model, picture)
    assert boxes_in(coco).tolist() == [[48, 24, 32, 16]]
    assert coco["annotations"][0]["score"] == pytest.approx(0.8)
    assert coco["categories"] == [{"id": 0, "name": "bird"}]


def test_perch_is_told_by_its_window_and_outputs(tmp_path):
    graph = LOUDNESS.replace("2000", "160000").replace("scores", "label")
    soundfile.write(tmp_path / "a.wav", np.zeros(6 * 8000), 8000)
    done = sound.run(
        save_model(tmp_path / "m.onnx", graph), tmp_path / "a.wav", tmp_path / "out.json"
    )
    found = json.loads(done.output.read_text())["detections"]
    assert [(each["time_end"], each["species_id"]) for each in found] == [(5, 1), (6, 1)]


LOUDNESS = """
<ir_version: 9, opset_import: ["" : 17]>
loudness (float[N, 2000] samples) => (float[N, 1] embedding, float[N, 2] scores)
<float[1, 2] gain = {20.0, -20.0}, float[1, 2] bias = {-5.0, 5.0}>
{
    embedding = ReduceMax <axes = [1]> (samples)
    scaled = Mul (embedding, gain)
    scores = Add (scaled, bias)
}
"""


@pytest.mark.parametrize(
    ("overlap", "batch", "spans"),
    [(None, 1, [(0, 2), (2, 4), (4, 5.5)]), (0.5, 3, [(0, 2), (1, 3), (2, 4), (3, 5), (4, 5.5)])],
)
def test_a_classifier_scores_each_window(tmp_path, overlap, batch, spans):
    samples = np.linspace(0, 0.5, 5500)
    soundfile.write(tmp_path / "a.wav", samples, 1000, "FLOAT")
    paths = save_model(tmp_path / "m.onnx", LOUDNESS), tmp_path / "a.wav", tmp_path / "found.json"
    for config, message in [({}, "at what rate"), ({"sample_rate": 1000}, "Name the output")]:
        with pytest.raises(dm.Error, match=message):
            sound.run(*paths, model_config=config)
    config = {"sample_rate": 1000, "outputs": "scores", "classes": ["loud", "soft"]}
    sound.run(*paths, model_config=config, only="loud", overlap=overlap, batch=batch)
    found = json.loads(paths[2].read_text())
    assert found["recordings"] == [{"filename": "a.wav", "duration": 5.5}]
    assert [(each["time_start"], each["time_end"]) for each in found["detections"]] == spans
    logits = 20 * samples[[int(1000 * end) - 1 for _, end in spans]] - 5
    scores = [each["confidence"] for each in found["detections"]]
    assert scores == pytest.approx(1 / (1 + np.exp(-logits)), rel=1e-5)
