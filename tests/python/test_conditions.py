"""Tables of conditions, and dates and hours, find their images."""

import openpyxl
import pandas as pd
import polars as pl
import pytest
from PIL import Image

import detmetrics as dm
from scenes import dataset, truth

NAMES = ["007/a.jpg", "007/b.jpg", "12/a.jpg"]
LIGHTING = {"dawn": 2, "dusk": 1}


@pytest.fixture
def levels(score):
    """The number of images at each level of an axis."""

    def count(by, names=NAMES, fields=None, **options):
        images = [{"file_name": name, **(fields or {}).get(name, {})} for name in names]
        strata = score(dataset([truth()], images), [], by=by, **options).strata[by]
        return {level: stratum.overall.images for level, stratum in strata.items()}

    return count


@pytest.mark.parametrize(
    "table",
    [
        "image,lighting\n007/a.jpg,dawn\n007/b.jpg,dawn\n12/a.jpg,dusk\n",
        "image_id,lighting\n1,dawn\n2,dawn\n3,dusk\n",
        "plot,file,lighting\n007,a.jpg,dawn\n007,b.jpg,dawn\n12,a.jpg,dusk\n",
        "plot,lighting\n007,dawn\n12,dusk\n99,noon\n",
        "\ufeffPlots, 2024\n\nPlot;Lighting\r\n7;dawn\r\n12; dusk \r\n",
    ],
)
def test_a_row_per_image_or_per_plot(levels, write, table):
    assert levels("lighting", conditions=write("table.csv", table)) == LIGHTING


def test_a_plot_joins_through_a_field_of_the_image(levels, write):
    fields = {"x.jpg": {"site": "north"}, "y.jpg": {"site": "south"}}
    table = write("table.csv", "site,lighting\nnorth,dawn\n")
    assert levels("lighting", fields, fields, conditions=table) == {"dawn": 1, "(missing)": 1}


def test_workbooks_and_data_frames(levels, tmp_path):
    columns = {"plot": [7, 12], "lighting": ["dawn", "dusk"]}
    book = openpyxl.Workbook()
    for row in [list(columns), *zip(*columns.values(), strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "plots.xlsx")
    frame = pd.DataFrame(columns)
    for table in (tmp_path / "plots.xlsx", frame, frame.set_index("plot"), pl.DataFrame(columns)):
        assert levels("lighting", conditions=table) == LIGHTING


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("plot,lighting\n007,dawn\n007,dusk\n", "line 3: plot 007 already has other values"),
        ("plot,lighting\nelsewhere,dawn\n", "no column names the images"),
        ("image,lighting\na.jpg,dawn\n", "several images are called a.jpg"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(levels, write, table, message):
    with pytest.raises(dm.Error, match=message):
        levels("lighting", conditions=write("table.csv", table))


@pytest.mark.parametrize(
    "moment", ["2024-05-31T18:15:00+02:00", "31/05/2024 18:15", "5/31/24 6:15 PM", "45443.76"]
)
def test_date_and_hour_from_a_column(levels, write, moment):
    table = write("table.csv", f"image,datetime\nx.jpg,{moment}\n")
    assert levels("date:hour", ["x.jpg"], conditions=table) == {"2024-05-31:18": 1}


def test_an_ambiguous_date_is_not_guessed(levels, score, write):
    table = write("table.csv", "image,date\nframe1.jpg,03/04/2024\n")
    assert "--date-order" in score(dataset([truth()]), [], conditions=table).warnings[0]
    for order, date in [("dmy", "2024-04-03"), ("mdy", "2024-03-04")]:
        assert levels("date", ["frame1.jpg"], conditions=table, date_order=order) == {date: 1}


def test_date_and_hour_from_the_name_and_from_exif(levels, tmp_path):
    assert levels("date:hour", ["cam2_20240531_061500.jpg"]) == {"2024-05-31:6": 1}
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2023:11:02 21:40:00"
    Image.new("L", (1000, 1000)).save(tmp_path / "x.jpg", exif=exif)
    assert levels("date:hour", ["x.jpg"], images=tmp_path) == {"2023-11-02:21": 1}
