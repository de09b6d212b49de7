"""One contract for every detector. DETR runs on its real weights, YOLO on random ones."""

import subprocess
import sys
from functools import cache
from importlib.metadata import distribution

import cv2
import numpy as np
import pytest
import supervision as sv

from roadscribe.core.backends.detectors import load_detector
from roadscribe.core.backends.detr import prepare
from roadscribe.core.errors import ModelError
from roadscribe.core.settings import Settings

STREET = cv2.imread(str(distribution("ultralytics").locate_file("ultralytics/assets/bus.jpg")), cv2.IMREAD_COLOR_RGB)


@cache
def detr(runtime):
    return load_detector(Settings(detector="detr", runtime=runtime))


@pytest.fixture(scope="module", params=["openvino", "torch", "yolo"])
def detector(request, tmp_path_factory):
    if request.param != "yolo":
        return detr(request.param)
    from ultralytics import YOLO

    model = YOLO("yolo11n.yaml")
    for head in model.model.model[-1].cv3:
        head[-1].bias.data[0] = 0  # Random weights would otherwise find nothing.
    weights = tmp_path_factory.mktemp("yolo") / "random.pt"
    model.save(weights)
    return load_detector(Settings(detector=str(weights)))


def test_boxes_are_named_and_lie_in_the_picture(detector):
    found = detector.detect(STREET)
    assert detector.name and len(found) == len(found["class_name"]) > 0
    assert (found.xyxy >= 0).all() and (found.xyxy <= STREET.shape[1::-1] * 2).all()
    assert ((found.confidence > 0) & (found.confidence <= 1)).all()


def test_a_sliver_of_a_picture_is_no_error(detector):
    assert (detector.detect(np.zeros((4, 200, 3), np.uint8)).xyxy <= (200, 4, 200, 4)).all()


def test_eight_bits_agree_with_full_precision():
    exact, fast = (detr(runtime).detect(STREET[:, ::-1].copy()) for runtime in ("torch", "openvino"))
    exact = exact[exact.confidence > 0.95]
    assert {"bus", "person"} <= set(exact["class_name"])
    overlaps = sv.box_iou_batch(exact.xyxy, fast.xyxy)
    assert overlaps.max(axis=1).min() > 0.75
    assert list(fast["class_name"][overlaps.argmax(axis=1)]) == list(exact["class_name"])


def test_a_warm_start_imports_neither_torch_nor_transformers():
    detr("openvino")
    code = (
        "import sys, roadscribe.core.scene.events\n"
        "from roadscribe.core.backends.detectors import Settings, load_detector\n"
        "load_detector(Settings(detector='detr', runtime='openvino'))\n"
        "sys.exit(bool({'torch', 'transformers'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("shape", "size"), [((1080, 1920), (320, 569)), ((448, 252), (569, 320)), ((370, 1224), (232, 768))]
)
def test_input_size(shape, size):
    assert prepare(np.zeros((*shape, 3), np.uint8)).shape == (1, 3, *size)


def test_missing_or_broken_weights_get_a_plain_sentence(tmp_path):
    weights = tmp_path / "weights.pt"
    with pytest.raises(ModelError, match="is not detr, yolo or the path"):
        load_detector(Settings(detector=str(weights)))
    weights.write_text("not weights")
    with pytest.raises(ModelError, match="could not be loaded"):
        load_detector(Settings(detector=str(weights)))
