import re
from xml.etree import ElementTree

import pytest
from PIL import Image

from milviz import walkthroughs
from milviz.datasets import BagData, toy
from milviz.drawing import _fonts
from tests.conftest import need, poppler
from tests.marks import NAMES

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def walk():
    return walkthroughs.bags(toy(n_bags=6))


@pytest.mark.parametrize("name", NAMES)
def test_pages_are_small_and_self_contained_and_stills_are_drawn(name, tmp_path):
    walk = getattr(walkthroughs, name)()
    page = walk.save(tmp_path / "page.html").read_bytes()
    assert len(page) < 500_000
    assert set(re.findall(rb"https?://[^\"']+", page)) == {b"http://www.w3.org/2000/svg"}
    assert walk._repr_html_().count('<img src="data:image/png;base64,') == 1


def test_a_gif_has_every_frame(walk, tmp_path):
    with Image.open(walk.save(tmp_path / "walk.gif")) as gif:
        assert gif.n_frames == len(walk.frames)


def test_one_frame_as_a_figure(walk, tmp_path):
    assert walk.save(tmp_path / "a.PDF", frame=-1).read_bytes().startswith(b"%PDF")
    assert "Here are 6 bags" in walk.save(tmp_path / "a.svg", "bags").read_text(encoding="utf-8")
    for theme, corner in [("light", 255), ("dark", 17)]:
        with Image.open(walk.save(tmp_path / "a.png", theme=theme)) as image:
            assert image.getpixel((0, 0))[0] == corner


def test_slides_have_a_page_for_each_frame_and_no_type_3_font(walk, tmp_path):
    for frame, shown in [("all", walk.frames), ([-1, 0], [walk.frames[-1], walk.frames[0]])]:
        path = walk.save(tmp_path / "slides.pdf", frame)
        pages = poppler("pdftotext", path, "-").split("\f")[:-1]
        assert [page.split()[:4] for page in pages] == [f.caption.split()[:4] for f in shown]
        assert set(re.findall(r"Type ?\d|TrueType", poppler("pdffonts", path))) == {"TrueType"}


def test_svg_text_is_text_and_the_caption_can_be_left_out(tmp_path):
    def texts(**options):
        path = walkthroughs.fisher(toy(n_bags=6)).save(tmp_path / "a.svg", "pull-w", **options)
        return {node.text for node in ElementTree.parse(path).iter() if node.tag.endswith("}text")}

    bare, whole = texts(caption=False), texts()
    assert {"x1", "heavier"} <= bare < whole  # "heavier" has a halo


def test_dpi_sets_the_pixels(walk, tmp_path):
    for name in ("a.png", "a.gif"):
        with Image.open(walk.save(tmp_path / name, [0], dpi=36)) as image:
            assert (image.width, image.n_frames) == (480, 1)


@pytest.mark.filterwarnings("error")
def test_fonts_are_chosen_by_their_characters_and_a_gap_is_told_once(tmp_path):
    need("a font for Chinese", not _fonts.unwritable("病人"))

    def slides(name):
        scene = toy(n_bags=4)
        data = BagData(scene.bags, scene.y, bag_ids=[f"{name}{i}" for i in range(4)])
        return walkthroughs.bags(data).save(tmp_path / "a.pdf", [0, 1])

    assert "病人" in poppler("pdftotext", path := slides("病人"), "-")
    assert "LastResort" not in poppler("pdffonts", path)
    with pytest.warns(UserWarning, match="No installed font has") as caught:
        slides("\u0378\u0379")  # not assigned in Unicode
    assert len(caught) == 1


def test_names_stay_text_in_figures(tmp_path):
    scene, name = toy(n_bags=4), r"$\bad{ --><b>"
    data = BagData(scene.bags, scene.y, bag_ids=[f"{name}{i}" for i in range(4)])
    path = walkthroughs.bags(data).save(tmp_path / "a.svg", frame=0)
    assert not [node for node in ElementTree.parse(path).iter() if node.tag.endswith("}b")]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("old.jpg", {}, r"\.html.*\.gif"),
        ("old.png", {"frame": 99}, "frame must be"),
        ("old.png", {"frame": "nope"}, "one-bag"),
        ("old.png", {"theme": "blue"}, "theme"),
        ("old.png", {"frame": "all"}, r"one frame.*\.pdf"),
        ("old.html", {"frame": [0]}, "every frame"),
        ("old.pdf", {"frame": []}, "frame is empty"),
        ("old.pdf", {"frame": [0, 99]}, "frame must be"),
        ("old.png", {"dpi": 1e6}, "dpi"),
        ("old.png", {"caption": "mine"}, "caption"),
    ],
)
def test_a_refused_save_leaves_the_old_file(walk, tmp_path, name, options, message):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(ValueError, match=message):
        walk.save(tmp_path / name, **options)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]
