"""One table of centres, as each tool writes it."""

import numpy as np
import openpyxl
import pytest
import tifffile

from mitodix_core import InputError, Settings
from mitodix_core.readers import open_movie, read_points

ROWS = [(0, 12.0, 40.5), (1, 13.0, 41.5), (2, 15.5, 44.0)]  # frame, y, x
DEEP = [(t, t + 2.0, y, x) for t, y, x in ROWS]


def written(folder, header, line, rows=ROWS, encoding="utf-8"):
    lines = (
        line.format(t=t, n=t + 1, later=t + 93, z=z[0] if z else 0, y=y, x=x)
        for t, *z, y, x in rows
    )
    (folder / "p.csv").write_text("\n".join([header, *lines]), encoding=encoding)
    return folder / "p.csv"


@pytest.mark.parametrize(
    ("header", "line", "rows"),
    [
        ("label,centroid-0,centroid-1,frame", "1,{y},{x},{t}", ROWS),
        ("frame,centroid-0,centroid-1,centroid-2", "{t},{z},{y},{x}", DEEP),
        ("index,axis-0,axis-1,axis-2", "0,{t}.0,{y},{x}", ROWS),
        ("index,axis-0,axis-1,axis-2,axis-3", "0,{t},{z},{y},{x}", DEEP),
        ("frame,Object_Center_0,Object_Center_1,Object_Center_2", "{t},{x},{y},{z}", DEEP),
        ("timestep,Center of the object_0,Center of the object_1", "{t},{x},{y}", ROWS),
        ("frame_i,Cell_ID,y_centroid,x_centroid", "{t},1,{y},{x}", ROWS),
        (" ,Track n\xb0,Slice n\xb0,X,Y", "1,1,{n},{x},{y}", ROWS),
        (
            "Label,Spot frame,Spot position,Spot position,Spot position\n"
            ",,X,Y,Z\n,,(pixel),(pixel),(pixel)",
            "a,{t},{x},{y},{z}",
            DEEP,
        ),
        (
            "Image,Nuclei,Nuclei,Cells,Cells\n"
            "ImageNumber,Location_Center_X,Location_Center_Y,Location_Center_X,Location_Center_Y",
            "{n},{x},{y},1,1",
            ROWS,
        ),
        ("ImageNumber,Location_Center_X,Location_Center_Y\n93,nan,nan", "{later},{x},{y}", ROWS),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_each_tools_columns(tmp_path, header, line, rows, encoding):
    np.testing.assert_allclose(read_points(written(tmp_path, header, line, rows, encoding)), rows)


def test_other_names_are_refused_with_advice_that_works(tmp_path):
    path = written(tmp_path, "Bild,Pos Y,Pos X (px)", "{t},{y},{x}")
    with pytest.raises(InputError, match="`columns=FRAME,X,Y`"):
        read_points(path)
    np.testing.assert_allclose(read_points(path, columns="Bild,Pos X,pos y"), ROWS)


def test_a_workbook_with_a_title_on_its_second_sheet(tmp_path):
    book = openpyxl.Workbook()
    page = book.create_sheet()
    for row in (["Plate 7"], [], ["Frame", "Y", "X"], *ROWS):
        page.append(row)
    book.save(tmp_path / "p.xlsx")
    np.testing.assert_allclose(read_points(tmp_path / "p.xlsx"), ROWS)


def test_trackmate_in_inches_and_in_windows_micrometres(tmp_path):
    header = "FRAME,POSITION_X,POSITION_Y\nFrame,X,Y\nFrame,X,Y\n,({0}),({0})"
    tifffile.imwrite(tmp_path / "m.tif", np.zeros((5, 50, 50), "u1"), resolution=(100, 100))
    inches = written(tmp_path, header.format("inch"), "{t},{x}e-2,{y}e-2")
    with open_movie(tmp_path / "m.tif") as images:
        np.testing.assert_allclose(read_points(inches, images=images), ROWS)
    with pytest.raises(InputError, match="inch"):
        read_points(inches)
    path = written(tmp_path, header.format("\xb5m"), "{t},{x}e-1,{y}e-1", encoding="cp1252")
    np.testing.assert_allclose(read_points(path, settings=Settings(pixel_size=0.1)), ROWS)
