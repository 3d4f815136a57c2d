"""Bags from pictures and documents."""

import io
import struct
import unicodedata

import numpy as np
import pandas as pd
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import sparse

from milviz.datasets import _pixels, image_bags, read, smears, text_bags

pytestmark = pytest.mark.filterwarnings("error")
RGB = np.random.default_rng(0).integers(256, size=(40, 70, 3), dtype=np.uint8)
GREY = RGB[..., 0]


def encoded(image=RGB, kind="PNG", **options):
    buffer = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(
        buffer, kind, **options
    )
    return buffer.getvalue()


def seen(picture):
    """The pixels that the features are taken from, as far as whole patches of 10 cover them."""
    data = image_bags([picture], [0], 10, lambda patches: patches.reshape(len(patches), -1))
    width, height = data.origins[0].size
    patches = data.bags[0].reshape(height // 10, width // 10, 10, 10, 3)
    return patches.swapaxes(1, 2).reshape(height, width, 3)


@pytest.mark.parametrize(("stride", "counts"), [(None, [8, 2]), (8, [28, 4])])
def test_patches_come_in_reading_order_with_their_colours(stride, counts):
    data = image_bags([RGB, RGB[:16, :40]], ["a", "b"], 16, stride=stride)
    assert list(map(len, data.bags)) == counts
    boxes = data.origins[0].boxes.tolist()
    assert boxes == sorted(boxes, key=lambda box: (box[1], box[0]))
    for row, (left, top, right, bottom) in zip(data.bags[0], boxes, strict=True):
        pixels = RGB[top:bottom, left:right].reshape(-1, 3)
        assert_allclose(row, [*pixels.mean(0), *pixels.std(0), *pixels.min(0)], rtol=1e-5)


def test_texture_tells_stripes_apart_where_colour_cannot():
    stripes = np.tile(np.uint8([0, 255]), (8, 4))
    colour, texture = (
        image_bags([stripes, stripes.T], [0, 1], 8, f) for f in ("colour", "texture")
    )
    assert_array_equal(*colour.bags)
    named = dict(zip(texture.feature_names, np.vstack(texture.bags).T.round(), strict=True))
    assert (named["across 1"].tolist(), named["down 1"].tolist()) == ([255, 0], [0, 255])


def test_every_form_of_a_picture_gives_its_pixels(file):
    sideways, clear = Image.Exif(), np.dstack([RGB, np.full_like(GREY, 51)])
    sideways[0x0112] = 6
    palette, grey = Image.fromarray(RGB).quantize(16), np.dstack([GREY] * 3)
    keyed = np.where(np.asarray(palette)[..., None] == 0, 255, palette.convert("RGB"))
    for content, expected in [
        (encoded(), RGB),
        (encoded(GREY), grey),
        (encoded(palette), palette.convert("RGB")),
        (encoded(palette, transparency=0), keyed),
        (encoded(clear), 204 + RGB / 5),
        (encoded(GREY * np.uint16(16)), grey / 257 * 16),
        (encoded(GREY * np.uint16(257), "TIFF"), grey),
        (encoded(Image.fromarray(RGB).convert("CMYK"), "TIFF"), RGB),
        (encoded(np.rot90(RGB), exif=sideways), RGB),
    ]:
        assert_allclose(seen(str(file(content, "a.png"))), expected, atol=1e-3)
    for array in (RGB / 255, RGB * 1.0, RGB * np.uint16(257), RGB.tolist(), Image.fromarray(RGB)):
        assert_allclose(seen(array), RGB, atol=1e-3)


def test_a_folder_with_a_subfolder_for_each_class(file, tmp_path):
    for name in ("ill/1.PNG", "ill/more/2.jpg", "well/1.png", "loose.png"):
        file(encoded(), f"set/{name}")
    for name in ("ill/Thumbs.db", "ill/._1.PNG", ".trash/3.png", "README.md", "well/a.heic"):
        file("stray", f"set/{name}")
    with pytest.warns(UserWarning, match="Left out") as said:
        data = image_bags(tmp_path / "set", positive="ill")
    assert [str(one.message).split(": ")[1] for one in said] == ["'a.heic'.", "'loose.png'."]
    assert (data.y.tolist(), data.positive, data.name) == (["ill", "ill", "well"], "ill", "set")
    assert data.bag_ids == ["ill/1.PNG", "more/2.jpg", "well/1.png"]


@pytest.mark.parametrize(
    ("make", "suffix", "content"), [(image_bags, "png", encoded()), (text_bags, "txt", "Words")]
)
def test_a_folder_with_a_table_of_labels(file, tmp_path, make, suffix, content):
    for name in ("a", "license plate"):
        file(content, f"set/{name}.{suffix}")
    with pytest.raises(ValueError, match=r"set: Put the .* subfolder.*labels\.csv"):
        make(tmp_path / "set")
    file(f"file,label\nlicense plate.{suffix},1\na,0\n", "set/labels.csv")
    data = make(str(tmp_path / "set"))
    assert (data.bag_ids, data.y.tolist()) == (["license plate", "a"], [1, 0])


def test_a_bad_file_is_named(file, monkeypatch):
    monkeypatch.setattr(_pixels, "_MOST_PIXELS", 3000)
    for content, message in [
        (b"", "damaged"),
        (encoded(kind="JPEG")[:900], "damaged"),
        (encoded()[:900], "damaged"),
        (encoded(RGB[:31]), "70 × 31 pixels, too small for patch=32. Lower"),
        (encoded(np.vstack([RGB, RGB])), "over .* pixels. Shrink"),
    ]:
        with pytest.raises(ValueError, match=rf"bad\.png: It .*{message}"):
            image_bags([RGB, file(content, "bad.png")], [0, 1])
    with pytest.raises(FileNotFoundError, match=r"gone\.png"):
        image_bags(["gone.png"], [0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([RGB, RGB.transpose(2, 0, 1)], [0, 1]), r"Picture 1: .*\(3, 40, 70\)"),
        (([RGB * np.nan], [0]), "Picture 0: .*rescale"),
        (([RGB - 128.0], [0]), "Picture 0: .*from -128"),
        (([RGB], None), "y must"),
        (([RGB], [0, 1]), "y must"),
        (([], []), "no pictures"),
        (("no such folder",), "folder that exists"),
        (([RGB], [0], 0), "patch must"),
        (([RGB], [0], 8, "color"), "features.*'colour'"),
        (([RGB], [0], 8, np.mean), "features must return a row"),
        (([RGB], [0], 8, lambda p: p[:, 0, 0] * np.nan), "features returned NaN"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        image_bags(*arguments)


def test_origins_follow_their_bags():
    view = image_bags([RGB, RGB[::-1], RGB[:, ::-1]], [0, 1, 0], 8).subset([2, 1]).project()
    assert_array_equal(view.subset([1]).origins[0].patches([1])[0], RGB[::-1][:8, 8:16])
    view = text_bags(["cat\n\ndog", "fish\n\ncow"], [0, 1]).project(standardize=True).subset([1])
    assert view.origins[0].passages == ("fish", "cow")


def test_drawn_smears_are_seeded_and_their_witnesses_are_the_blue_patches():
    data = smears(12)
    assert_array_equal(data.bags[:3], smears(3).bags)
    assert not np.array_equal(data.bags[0], smears(2, random_state=1).bags[0])
    assert np.any(data.witnesses, axis=1).tolist() == data.y.tolist() == [0, 1] * 6
    for bag, truth in zip(data.bags[1::2], data.witnesses[1::2], strict=True):
        assert truth[bag[:, 1].argmax()]
        assert truth.sum() <= 4


def test_blank_lines_separate_passages_in_strings_and_files(file):
    text = "\nOne\r\nline on\r\n \r\n\r\n汤是凉的\n\nTrees\n"
    paths = [file(text.encode(code), f"{code}.txt") for code in ("utf-8-sig", "utf-16")]
    data = text_bags([text, paths[0], str(paths[1])], [0, 1, 1])
    assert {origin.passages for origin in data.origins} == {("One\nline on", "汤是凉的", "Trees")}
    old = file(text.encode("gbk"), "old.txt")
    with pytest.raises(ValueError, match=r"old\.txt: .*encoding='gbk'"):
        text_bags([old], [0])
    assert_array_equal(text_bags([old], [0], encoding="gbk").bags[0], data.bags[0])


def test_the_usual_features_of_a_document_ignore_all_others():
    alone, among = text_bags(["hot soup"], [1]), text_bags(["soup spoon", "hot soup"], [0, 1])
    assert_array_equal(alone.bags[0], among.bags[1])
    assert among.bags[0][0] @ among.bags[1][0] == pytest.approx(0.5)


def test_own_embeddings_and_bad_documents():
    data = text_bags(["a\n\nbb", "ccc"], [0, 1], lambda p: sparse.csr_array([[len(s)] for s in p]))
    assert [bag.tolist() for bag in data.bags] == [[[1], [2]], [[3]]]
    for arguments, message in [
        ((["a", " \n"], [0, 1]), "Document 1: It has no text"),
        ((["a", None], [0, 1]), "Document 1: It is a NoneType"),
        ((["a"], [0], "MiniLM"), "embed must be a function"),
        ((["a\n\nb"], [0], lambda p: [[1]]), "embed must return a row .* 2 passages"),
        (("one long text " * 99, [0]), "a list of documents"),
    ]:
        with pytest.raises(ValueError, match=message):
            text_bags(*arguments)


@pytest.fixture
def folder(file, tmp_path):
    def write(names, table=None):
        for name in names.split():
            file(encoded(), f"set/{name}")
        if table:
            file(table, "set/labels.csv")
        return tmp_path / "set"

    return write


def labels(data):
    return dict(zip(data.bag_ids, data.y.tolist(), strict=True))


@pytest.mark.parametrize("header", ["id,filename", "id,picture", ",name"])
def test_a_row_counter_is_not_the_file_name(folder, header):
    path = folder("0.png 1.png 2.png", f"{header},label\n0,2.png,1\n1,1.png,0\n2,0.png,0\n")
    assert labels(image_bags(path)) == {"2": 1, "1": 0, "0": 0}


def test_two_columns_that_could_name_the_files(folder):
    path = folder("0.png 1.png 2.png", "id,picture,label\n0,2,1\n1,1,0\n2,0,0\n")
    with pytest.raises(ValueError, match=r"'id', 'picture'.*bag="):
        image_bags(path)
    assert labels(image_bags(path, bag="picture")) == {"2": 1, "1": 0, "0": 0}


@pytest.mark.parametrize("rows", ["0,a.png,1\n1,b.png,0\n2,c.png,0", "0,2,1\n1,0,0\n2,7,0"])
def test_a_row_counter_does_not_stand_in_for_missing_files(folder, rows):
    path = folder("0.png 1.png 2.png", f"id,photo,label\n{rows}")
    with pytest.raises(ValueError, match=r"'id', 'photo'.*bag="):
        image_bags(path)
    assert labels(image_bags(path, bag="id")) == {"0": 1, "1": 0, "2": 0}


def test_without_a_header_a_row_counter_is_not_the_label(folder):
    path = folder("a.png b.png c.png", "0,a.png,1\n1,b.png,0\n2,c.png,0\n")
    with pytest.raises(ValueError, match="Pass label="):
        image_bags(path)
    assert labels(image_bags(path, label=2)) == {"a": 1, "b": 0, "c": 0}
    assert image_bags(folder("", "1,a.png,7\n0,b.png,8\n0,c.png,9\n")).y.tolist() == [1, 0, 0]


def test_columns_can_be_named_and_the_advice_names_only_real_arguments(folder, file):
    path = folder("a.png b.png", "image_id,site,diagnosis\na,x,ill\nb,y,well\n")
    with pytest.raises(ValueError, match=r"Pass label= with a name or a position\.$"):
        image_bags(path)
    (path / "labels.csv").rename(path / "train.csv")
    data = image_bags(path, bag="image_id", label="diagnosis", groups="site")
    assert (labels(data), data.groups.tolist()) == ({"a": "ill", "b": "well"}, ["x", "y"])
    file("file,label\nc,1\nd,0\n", "set/labels.csv")
    with pytest.raises(ValueError, match=r"such as 'a\.png'") as refusal:
        image_bags(path)
    assert "labels=" not in str(refusal.value)
    with pytest.raises(ValueError, match="image_bags"):
        read(path)


def test_paths_match_by_their_ends_and_missing_ones_are_counted(folder):
    table = "file,label\nD:\\old\\ill\\1.png,1\n/home/x/well/1.png,0\n"
    path = folder("all/ill/1.png all/well/1.png all/ill/2.png", table + "ill/2,1\n")
    assert labels(image_bags(path)) == {"ill/1.png": 1, "well/1.png": 0, "ill/2.png": 1}
    with pytest.raises(ValueError, match=r"2 of 4 are missing: 'well/2\.png', '3\.png'"):
        image_bags(folder("", table + "well/2.png,0\n3.png,0\n"))


def test_train_and_test_are_no_classes(folder):
    path = folder("train/ill/a.png train/well/b.png test/ill/c.png test/well/d.png")
    with pytest.raises(ValueError, match=r"'test', 'train' look like sets.*each of them"):
        image_bags(path)
    assert labels(image_bags(path / "train")) == {"a": "ill", "b": "well"}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("p01/a.png p02/b.png p03/c.png", "If they are patients"),
        ("patient_A/a.png patientB/b.png", "If they are patients"),
        ("ill/a.png well/b.png test/c.png", "Took 3 subfolders for classes"),
        ("images/a.png masks/b.png", "Took 2 subfolders for classes"),
        (
            "ill/a.png ill/a_mask_1.png well/b.png",
            r"'a_mask_1\.png' for pictures. If they are masks",
        ),
        ("anna/ill/a.png bob/well/b.png", "Took 'anna', 'bob' for the classes"),
        ("ill/s1/0.png ill/s1/1.png well/s2/0.png", "patch=None"),
    ],
)
def test_a_folder_that_could_mean_something_else_says_so(folder, names, message):
    paths = sorted(folder(names).rglob("*.png"))
    with pytest.warns(UserWarning, match=message):
        image_bags(folder(""))
    groups = [path.parent.name for path in paths]
    assert image_bags(paths, range(len(paths)), groups=groups).groups.tolist() == groups


@pytest.mark.parametrize(
    "mask",
    ["ill/a_mask.png", "ill/aMask.png", "ill/a_groundtruth.png", "ill/masks/a.png", "masks/a.png"],
)
def test_masks_are_left_out(folder, mask):
    with pytest.warns(UserWarning, match=f"as masks.*{mask}"):
        data = image_bags(folder(f"ill/a.png well/b.png well/label.png {mask}"))
    assert labels(data) == {"a": "ill", "b": "well", "label": "well"}


def test_a_linked_folder_is_read_and_a_loop_is_not(folder, file):
    path = folder("ill/a.png")
    try:
        (path / "well").symlink_to(file(encoded(), "elsewhere/b.png").parent)
        (path / "ill" / "up").symlink_to(path.parent)
    except OSError:
        pytest.skip("this system makes no links")
    assert labels(image_bags(path)) == {"a": "ill", "b": "well"}


def test_ready_cut_patches(folder):
    path = folder("ill/s1/0.png ill/s1/1.png well/s2/0.png well/s2/1.png well/s2/2.png")
    data = image_bags(path, patch=None)
    assert (labels(data), list(map(len, data.bags))) == ({"s1": "ill", "s2": "well"}, [2, 3])
    assert_allclose(data.bags[1][2, :3], RGB.mean(axis=(0, 1)), rtol=1e-5)
    assert labels(image_bags(folder("", "slide,label\ns2,7\ns1,8"), patch=None)) == {
        "s2": 7,
        "s1": 8,
    }
    listed = image_bags([path / "ill" / "s1", [RGB, 0 * RGB, RGB]], [1, 0], None)
    assert_array_equal(listed.bags[0], data.bags[0])
    assert [tile.any() for tile in listed.origins[1].patches([0, 1])] == [True, False]
    with pytest.raises(ValueError, match="Bag 0 holds no patches"):
        image_bags([RGB], [0], None)


DEEP = RGB * np.uint16(257)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (np.moveaxis(DEEP, 2, 0), {"photometric": "rgb", "planarconfig": "separate"}, "planar"),
        (DEEP >> 4, {"photometric": "rgb"}, "12 bits"),
        (GREY.astype(np.int32), {}, "32-bit integers"),
        (GREY.astype(np.int8), {}, "signed 8-bit"),
        (RGB / 255, {"photometric": "rgb"}, "unusual TIFF"),
        (DEEP[..., 0], {"photometric": "miniswhite"}, "white is zero"),
        (np.moveaxis(RGB, 2, 0), {"imagej": True, "metadata": {"axes": "CYX"}}, "3 separate"),
        (np.moveaxis(RGB, 2, 0)[:2], {"ome": True, "metadata": {"axes": "CYX"}}, "2 separate"),
    ],
)
def test_a_tiff_that_would_be_misread_is_refused_by_name(tmp_path, values, options, message):
    tifffile.imwrite(path := tmp_path / "odd.tif", values, **options)
    with pytest.raises(ValueError, match=rf"odd\.tif: .*{message}.*tifffile\.imread"):
        image_bags([path], [0])


def test_other_tiffs_are_read_rightly_and_so_is_the_remedy(tmp_path):
    path, planar = tmp_path / "a.tif", {"photometric": "rgb", "planarconfig": "separate"}
    for values, options, expected in [
        (DEEP, {"photometric": "rgb"}, RGB),
        (np.moveaxis(RGB, 2, 0), planar, RGB),
        (np.moveaxis(DEEP, 2, 0), planar | {"compression": "zlib"}, RGB),
        (255 - GREY, {"photometric": "miniswhite"}, np.dstack([GREY] * 3)),
        (np.rot90(RGB), {"extratags": [(274, "H", 1, 6)], "compression": "zlib"}, RGB),
    ]:
        tifffile.imwrite(path, values, **options)
        assert_allclose(seen(path), expected)
    tifffile.imwrite(path, DEEP >> 4, photometric="rgb")
    assert_allclose(seen(tifffile.imread(path) / 4095), RGB, atol=0.1)


def test_pillow_images_are_held_to_the_same_rules(tmp_path):
    assert_allclose(seen(Image.fromarray(GREY.astype(np.int32))), np.dstack([GREY] * 3))
    tifffile.imwrite(path := tmp_path / "a.tif", DEEP >> 4, photometric="rgb")
    with Image.open(path) as image, pytest.raises(ValueError, match=r"Picture 0: .*12 bits"):
        image_bags([image], [0])


def test_bad_exif_does_not_stop_the_load(file):
    turned = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0)
    text_for_a_number = struct.pack("<HHI4s", 0x011A, 2, 4, b"abc\0")
    exif = b"Exif\0\0II*\0\x08\0\0\0\2\0" + turned + text_for_a_number + bytes(4)
    assert_allclose(seen(file(encoded(np.rot90(RGB), exif=exif), "a.png")), RGB)
    assert_allclose(seen(file(encoded(exif=b"Exif\0\0rubbish"), "a.png")), RGB)
    assert seen(file(encoded(kind="JPEG", exif=exif[:18]), "a.jpg")).shape == RGB.shape


def test_documents_without_blank_lines():
    texts = ["The soup was hot.\nThe tea was cold.\nWe paid.", "\u3000汤很热。\n\u3000茶是凉的。"]
    with pytest.warns(UserWarning, match="2 of 2 documents.*passage='line'"):
        text_bags(texts, [0, 1])
    assert list(map(len, text_bags(texts, [0, 1], passage="line").bags)) == [3, 2]
    words = text_bags(["hot  soup\n\ncold tea rice", "汤很热"], [0, 1], passage=2)
    assert [o.passages for o in words.origins] == [
        ("hot  soup", "cold tea", "rice"),
        ("汤很", "热"),
    ]
    for passage in ("lines", 0, 2.5):
        with pytest.raises(ValueError, match="passage"):
            text_bags(texts, [0, 1], passage=passage)


def test_words_in_any_script_and_passages_that_have_none():
    hindi = text_bags(["खाना ठंडा था", "खाना"], [0, 1])
    assert [np.count_nonzero(bag) for bag in hindi.bags] == [3, 1]
    forms = [unicodedata.normalize(form, "café brûlé 한국어") for form in ("NFC", "NFD")]
    assert_array_equal(*text_bags(forms, [0, 1]).bags)
    with pytest.warns(UserWarning, match="1 of 2 passages have no word.*'!!'"):
        text_bags(["No, not I.\n\n!!"], [0])


@pytest.mark.parametrize(
    "pair",
    [
        ("grade 1", "grade 3"),
        ("thin wall", "thick wall"),
        ("no tumour", "tumour"),
        ("type A", "type B"),
        ("HER2+", "HER2-"),
        ("size < 5", "size > 5"),
        ("1.5 cm", "5.1 cm"),
    ],
)
def test_small_words_numbers_and_signs_count(pair):
    assert not np.array_equal(*text_bags(pair, [0, 1]).bags)


def test_documents_from_pandas():
    table = pd.DataFrame({"text": ["soup", "tea"], "label": [0, 1]})
    with pytest.warns(UserWarning, match="different orders"):
        text_bags(table.text, table.label[::-1])
    with pytest.raises(ValueError, match="Pass the column"):
        text_bags(table, table.label)
    with pytest.raises(ValueError, match="Pass a list"):  # a set has no order to pair y with
        text_bags(set(table.text), [0, 1])
    assert text_bags(table.text, table.label).origins[1].passages == ("tea",)


@pytest.mark.parametrize(
    "names", ["mask nomask", "test_negative test_positive", "grade1 grade2 grade3", "car train"]
)
def test_classes_with_suspect_names_are_read_in_silence(folder, names):
    path = folder(" ".join(f"{name}/1.png" for name in names.split()))
    assert image_bags(path).y.tolist() == names.split()


def test_masks_among_ready_cut_patches_are_told_once(folder):
    path = folder("ill/s1/0.png ill/s1/0_mask.png ill/s1/masks/0.png well/s2/0.png")
    with pytest.warns(UserWarning, match="as masks") as said:
        assert list(map(len, image_bags(path, patch=None).bags)) == [1, 1]
    assert len(said) == 1
