"""Published tables, from inputs that are built to have their counts."""

import pytest

from scenes import FAR, A, dataset, found, truth


def percent(share):
    return round(100 * share, 2)


def test_crows_and_pigeons_in_sown_fields(score):
    table = [[2506, 103, 277], [20, 1502, 137], [656, 1004, 0]]
    events = [
        (row, column) for row in range(3) for column in range(3) for _ in range(table[row][column])
    ]
    truths, detections = [], []
    for number, (row, column) in enumerate(events):
        image, x = number % 500 + 1, number // 500 * 40
        if row < 2:
            truths.append(truth((x, 0, 20, 20), image, row + 1))
        if column < 2:  # At IoU 0.43: a match at 0.35, but not at 0.5.
            detections.append(found((x + 8, 0, 20, 20), 0.9, image, column + 1))
    result = score(dataset(truths, 600, ("corvid", "pigeon")), detections, iou=0.35)

    assert result.confusion.labels == ["corvid", "pigeon", "background"]
    assert result.confusion.counts.tolist() == table
    corvid, pigeon = result.classes.values()
    assert (percent(corvid.precision), percent(corvid.recall)) == (78.76, 86.83)
    assert (percent(pigeon.precision), percent(pigeon.recall)) == (57.57, 90.54)
    assert pigeon.fp == 1107


@pytest.mark.parametrize(("located", "named", "clean"), [(13, 0, 108), (14, 0, 105), (17, 16, 108)])
def test_a_trail_camera(score, located, named, clean):
    truths = dataset([truth(A, image) for image in range(1, 19)], 18 + 108, ("marten", "dog"))
    detections = [
        found(A, 0.7, image, 1 if image <= named else 2) for image in range(1, located + 1)
    ]
    detections += [found(FAR, 0.4, 19 + extra, 2) for extra in range(108 - clean)]
    detections += [found(A, 0.39, image) for image in range(1, 127)]
    result = score(truths, detections, score=0.4, by="size", size_edges=["2%"])

    overall = result.overall
    assert (overall.truths, overall.found, overall.tp) == (18, located, named)
    assert (overall.empty_images, overall.empty_images_clean) == (108, clean)
    assert result.confusion.counts[0].tolist() == [named, located - named, 18 - located]
    assert result.strata["size"]["<2%"].overall.tp == named
