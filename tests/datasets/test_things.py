"""Bags from pictures and documents."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import sparse

from milviz.datasets import _pixels, image_bags, smears, text_bags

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


def test_blank_lines_part_passages_in_strings_and_files(file):
    text = "\nOne\r\nline on\r\n \r\n\r\n汤是凉的\n\nThree\n"
    paths = [file(text.encode(code), f"{code}.txt") for code in ("utf-8-sig", "utf-16")]
    data = text_bags([text, paths[0], str(paths[1])], [0, 1, 1])
    assert {origin.passages for origin in data.origins} == {("One\nline on", "汤是凉的", "Three")}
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
