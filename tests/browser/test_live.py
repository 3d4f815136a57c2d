"""The live site, on a plain static host under a sub-path."""

import json
import re
import shutil
import subprocess
import sys
import time

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from milviz import course, datasets, explore, maths
from milviz._files import bundled
from milviz.cli import main
from milviz.course._exercises import STAGES
from milviz.datasets import BagData, toy
from milviz.demo import GALLERY
from milviz.session import link_text, new_setup, parse_link
from tests.browser.reading import (
    bar_values,
    centre,
    expect,
    lit_code,
    marks,
    serious_faults,
    touch,
    wait_for_step,
    wait_until_still,
)
from tests.conftest import need
from tests.lab import PHONE, serving, watched_page
from tests.marks import as_numbers

OWN = [
    "import numpy as np\nfrom milviz import explore",
    "def first(bags, y, n_clusters, rng):\n    return np.vstack(bags)[:n_clusters]",
    "explore.vlad(codebook=first, frame='codebook', controls=['n_clusters'])",
    "explore.compare(methods=['CCE'], controls=['n_clusters'])",
    "from milviz import charts, datasets\ncharts.projection(datasets.toy())",
    "from milviz import MiVLAD, course, walkthroughs\nsize = 3",
    "def spread(bag):\n    print('encoding')\n    return bag.std(axis=0)[:size]",
    "explore.encoder(datasets.toy('spread'), encoder=spread)",
    "print('<i>size</i>', size)",
    "task = course.Exercise(lambda n: size * n, [2, 5], {'You added.': lambda n: size + n})",
    "def times(n):\n    ...  # Your code here\n\n\ncourse.check(times, task)",
    "rng = np.random.default_rng(0)\na = rng.normal()\n%time b = rng.normal()",
    "print(round(b, 3), round(rng.normal(), 3))",
    "import sys\nprint(sys.platform)",
    "np.loadtxt(f'sizes/{size}.txt')",
    "course.quiz('own.toml')",
]
QUIZ = '[[quiz]]\nask = "Is it?"\noptions = [{right = "Yes", why = "."}, {wrong = "No", why = "."}]'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need("npm", shutil.which("npm"))
    root = tmp_path_factory.mktemp("live")
    shutil.copytree(bundled("notebooks"), root / "course")
    cells = [new_markdown_cell("# 20 · Own"), *map(new_code_cell, OWN)]
    nbformat.write(new_notebook(cells=cells), root / "course" / "20_own.ipynb")
    (root / "course" / "sizes").mkdir()
    for name, text in {"own.toml": QUIZ, "sizes/3.txt": "7", "sizes/secret.txt": "8"}.items():
        (root / "course" / name).write_text(text, encoding="utf-8")
    lessons = ["--notebooks", str(root / "course"), "--lessons", "3", "16", "20"]
    assert main(["site", str(root / "a" / "b"), "--live", *lessons]) == 0
    return root / "a" / "b"


@pytest.fixture(scope="module")
def host(folder):
    with serving(folder.parents[1]) as (address, sent):
        yield f"{address}/a/b", sent


@pytest.fixture(scope="module")
def tab(browser):
    with watched_page(browser) as page:
        yield page


def live(page, nth=0):
    player = page.locator(".explorer").nth(nth).locator(".milviz-player[data-live]")
    player.scroll_into_view_if_needed()
    wait_until_still(player)
    return player


def drag(player, mark, right, down):
    x, y = centre(mark)
    player.page.mouse.move(x, y)
    player.page.mouse.down()
    player.page.mouse.move(x + right, y + down, steps=4)
    player.page.mouse.up()
    wait_until_still(player)


def copied_link(player):
    figure = player.locator("xpath=ancestor::figure")
    figure.get_by_role("button", name="Copy a link").click()
    return figure.get_by_label("The link").input_value()


def library_s_bars(setup):
    centroids = setup.walkthrough().model.encoder_.centroids_
    vector = maths.vlad_vector(setup.train.bags[setup.settings["bag"]], centroids)
    return pytest.approx(vector, abs=0.0051)


def test_a_lesson_s_explorer_is_dragged_and_handed_on_by_a_link(tab, host):
    site, sent = host
    tab.goto(f"{site}/03_mivlad.html")
    stand_in = tab.locator(".sweep .milviz-player").last
    expect(tab.get_by_role("progressbar").first).to_be_attached()
    assert stand_in.get_attribute("data-steps") == "6"

    player = live(tab, 1)
    assert bar_values(player) == library_s_bars(new_setup("vlad", None, None, None, {}))
    expect(tab.get_by_text("Needs the live site").first).to_be_hidden()
    drag(player, marks(player, "plane/centres").first, 40, -30)
    drag(player, marks(player, "plane/spotlight").first, -10, 30)
    link, bars = copied_link(player), bar_values(player)
    setup = parse_link(link.rpartition(":")[2])
    assert setup.is_pinned
    assert bars == library_s_bars(setup)
    expect(player.locator(".mv-status-value")).to_have_text(f"{setup.walkthrough().accuracy:.0%}")
    assert len(link) < 1500
    player.press("ArrowRight")
    expect(tab.get_by_label("The link")).to_have_count(0)  # it would be out of date

    sent.clear()
    tab.goto(link)
    assert bar_values(live(tab)) == bars
    expect(tab.get_by_role("heading", level=1)).to_have_text("miVLAD")
    assert not [path for path in sent if "live-" in str(path)]


def test_precompiled_python_shows_its_code_also_on_a_slide(tab, host):
    tab.goto(f"{host[0]}/03_mivlad.html")
    player = live(tab, 1)
    player.evaluate("(root) => root.scrollIntoView()")
    tab.get_by_role("button", name="Present").click()
    tab.keyboard.press("c")
    expect(lit_code(player)).to_have_text("sums = step.vlad_vectors(bags, centroids)")
    expect(player.locator(".mv-transport")).to_be_in_viewport(ratio=1)
    tab.keyboard.press("w")
    expect(lit_code(player)).to_contain_text("sum the residuals")
    tab.keyboard.press("Escape")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 1280
    tab.goto("about:blank")


def test_the_playground_runs_every_explorer_as_the_library_does(tab, host):
    tab.goto(f"{host[0]}/playground.html#")
    for method in (method for method in GALLERY if method.is_live):
        tab.locator(f'#gallery a[href="#{method.walkthrough}"]').click()
        player, ours = live(tab), getattr(explore, method.walkthrough)()
        player.get_by_role("button", name="Data").click()
        player.get_by_label("scene", exact=True).select_option("strays")
        wait_until_still(player)
        ours._session.turn("scene", "strays")
        expect(player.locator(".mv-caption")).to_have_text(
            ours._session.frames[ours._session.step].caption
        )
        score = "" if ours.accuracy is None else f"{ours.accuracy:.0%}"
        expect(player.locator(".mv-status-value")).to_have_text(score)
        tab.get_by_role("link", name="All").click()


def test_the_real_mifv_runs_on_named_sets_and_a_link_names_them(tab, host):
    tab.goto(f"{host[0]}/playground.html#fisher")
    player = live(tab)
    player.get_by_role("button", name="Data").click()
    for name in ("digits", "musk1"):
        player.get_by_label("scene", exact=True).select_option(name)
        ours = explore.fisher(datasets.load(name))._session
        expect(player.locator(".mv-note")).to_have_text(ours.frames[ours.step].note)
        expect(player.locator(".mv-caption")).to_have_text(ours.frames[ours.step].caption)
    player.get_by_role("button", name="View", exact=True).click()
    player.get_by_label("view", exact=True).select_option("classifier's direction")
    expect(marks(player, "plane/_y")).to_contain_text("classifier")
    tab.get_by_role("button", name="Copy a link").click()
    tab.goto(tab.get_by_label("The link").input_value())
    tab.reload()
    expect(marks(live(tab), "plane/_y")).to_contain_text("classifier")
    expect(live(tab).locator(".mv-status-value")).to_have_text(f"{ours.result.score[0]:.0%}")


def test_drawing_undo_files_and_the_address(tab, host, tmp_path):
    tab.goto(f"{host[0]}/playground.html#bags")
    player = live(tab)
    player.press("Home")
    for name in ["Draw", "Blank sheet", "New + bag"]:
        player.get_by_role("button", name=name).click()
    expect(player).to_have_attribute("data-tool", "positive")
    for x in (150, 200, 250):
        player.get_by_role("application").click(position={"x": x, "y": 80})
    player.get_by_role("button", name="Undo").click()
    expect(marks(player, "plane/pool")).to_have_count(4)
    player.get_by_role("button", name="Share").click()
    with tab.expect_download() as download:
        player.get_by_role("button", name="Save the scene").click()
    download.value.save_as(tmp_path / "mine.json")
    drawn = explore.load(tmp_path / "mine.json").data
    assert [len(bag) for bag in drawn.bags] == [1, 1, 2]
    tab.wait_for_timeout(1500)  # the address follows after a pause
    in_address = parse_link(tab.evaluate("location.hash").partition(":")[2]).train
    assert all(map(np.array_equal, in_address.bags, drawn.bags))

    player.locator("[type=file]").set_input_files(explore.milis().save(tmp_path / "milis.json"))
    expect(tab.get_by_role("heading", level=1)).to_have_text("MILIS")
    with tab.expect_download() as download:
        player.get_by_role("button", name="Web page").click()
    assert download.value.suggested_filename == "milis.html"
    smears = explore.kmeans(datasets.smears(12)).save(tmp_path / "smears.json")
    player.locator("[type=file]").set_input_files(smears)
    expect(tab.get_by_role("heading", level=1)).to_have_text("k-means")
    with tab.expect_download() as download:  # it is too large for a link
        tab.get_by_role("button", name="Copy a link").click()
    assert len(explore.load(download.value.path()).data.origins) == 12
    expect(player.get_by_role("button", name="PDF")).to_have_count(0)


def test_side_by_side_offers_the_methods_that_run_in_a_browser(tab, host):
    tab.goto(f"{host[0]}/playground.html#compare")
    player = live(tab)
    player.get_by_role("button", name="Methods").click()
    expect(player.get_by_role("button", name="CCE")).to_have_count(0)
    for count, name in enumerate(["MILES", "mi-SVM", "EM-DD"], 4):
        player.get_by_role("button", name=name, exact=True).click()
        expect(marks(player, "accuracy/bars")).to_have_count(count)
    player.get_by_role("button", name="Accuracy map").click()
    expect(marks(player, "map/scores")).to_have_count(25)


def test_a_link_is_data(tab, host):
    name, scene = "<img src=x onerror=alert(1)>", toy(n_bags=4)
    data = BagData(scene.bags, scene.y, bag_ids=[f"{name}{i}" for i in range(4)], name=name)
    text = link_text(new_setup("bags", data, None, "one-bag", {}))
    tab.goto(f"{host[0]}/playground.html#bags:{text}")
    expect(live(tab).locator(".mv-caption")).to_contain_text(name[:20])
    assert tab.locator("#stage img").count() == 0
    for ending, words in [(f"bags:{text[:-9]}", "cut short"), ("nothing", "names no explorer")]:
        tab.goto(f"{host[0]}/playground.html#{ending}")
        expect(tab.locator("#trouble")).to_contain_text(words)


def test_a_lesson_s_own_rule_runs_and_what_cannot_says_so(tab, host):
    tab.goto(f"{host[0]}/20_own.html")
    player = live(tab)
    player.get_by_role("slider", name="K", exact=True).press("ArrowRight")
    expect(marks(player, "plane/centres")).to_have_count(3)
    expect(tab.locator(".explorer").nth(1)).to_contain_text("only in the notebook")
    expect(live(tab, 2).locator(".mv-caption")).to_contain_text("Your encoder")
    for code in ("CCE", "charts.projection", "sys.platform"):
        expect(tab.locator(".cell", has_text=code)).to_contain_text("you need the notebook")
    expect(tab.locator(".chart")).to_have_count(1)


def run_cell(box, code=None):
    box.get_by_role("textbox").click()
    if code is not None:
        box.page.keyboard.press("Control+a")
        box.page.keyboard.insert_text(code)
    box.page.keyboard.press("Shift+Enter")
    expect(box.get_by_role("button", name="Stop")).to_be_hidden()
    return box.locator(".cell-result")


def test_a_lecturer_s_cells_are_edited_run_and_kept(tab, host):
    tab.goto(f"{host[0]}/20_own.html")
    encoder, _, free, _, exercise = (tab.locator(".cell").nth(i) for i in range(6, 11))
    expect(run_cell(free)).to_have_text("<i>size</i> 3")
    expect(tab.locator(".printed", has_text="size")).to_have_count(1)
    expect(run_cell(free, "MiVLAD()")).to_contain_text("only in the notebook")
    expect(run_cell(free, "course.solution('softmax')")).to_contain_text("def softmax(merits)")
    run_cell(encoder, "def spread(bag):\n    return np.ones(7)")
    run_cell(free, "walkthroughs.encoder(encoder=spread)")
    player = free.locator("+ figure .milviz-player")
    player.press("ArrowRight")
    expect(player.locator(".mv-caption")).to_contain_text("into 7 numbers")
    run_cell(free, "explore.kmeans(n_clusters=size, frame='codebook', controls=['n_clusters'])")
    player.get_by_role("slider", name="K", exact=True).press("ArrowRight")
    expect(marks(player, "plane/centres")).to_have_count(4)

    draws = tab.locator(".cell").nth(12)
    for _ in range(2):
        expect(run_cell(draws)).to_have_text("-0.132 0.64")
    exercise.get_by_role("textbox").fill("while True: pass")
    draws.get_by_role("button", name="Run").click()
    expect(draws.get_by_role("status")).to_contain_text("11 of 12")
    draws.get_by_role("button", name="Stop").click()
    expect(draws.get_by_role("status")).to_contain_text("cell that begins “while True")
    player.get_by_role("slider", name="K", exact=True).press("ArrowRight")
    expect(marks(player, "plane/centres")).to_have_count(5)

    answer = "def times(n):\n    return {}\n\ncourse.check(times, task)"
    expect(run_cell(exercise, answer.format("n + 3"))).to_contain_text("You added.")
    expect(run_cell(exercise, answer.format("n * 3"))).to_contain_text("is right")
    tab.reload()
    expect(exercise).to_have_attribute("data-passed", "true")
    expect(free).to_contain_text("from before your change")
    free.get_by_role("button", name="Start again").click()
    expect(free.get_by_role("textbox")).to_have_text(OWN[8])

    other = tab.context.new_page()
    other.goto(tab.url)
    other.locator(".cell").nth(10).get_by_role("textbox").fill(answer.format("3 * n"))
    exercise.get_by_role("button", name="Check").click()
    expect(exercise.get_by_role("textbox")).to_contain_text("3 * n")
    other.close()
    exercise.get_by_role("button", name="Check").click()
    expect(exercise).to_have_attribute("data-passed", "true")
    exercise.get_by_role("button", name="Start again").click()
    expect(exercise).to_have_attribute("data-passed", "false")
    expect(tab.locator(".milviz-passed")).to_have_count(0)


def test_a_download_has_the_reader_s_code_and_its_files_even_with_no_editor(
    browser, host, tmp_path
):
    with watched_page(browser) as page:
        page.context.route("**/editor/**", lambda route: route.abort())
        page.goto(f"{host[0]}/20_own.html")
        for cell, code in [(OWN[8], "print('mine')"), ("a cell that has gone", "print('old')")]:
            item = [f"milviz /a/b/ code: 20_own.html 0 {cell}", json.dumps({"code": code})]
            page.evaluate("(item) => localStorage.setItem(...item)", item)
        page.reload()
        expect(page.get_by_text("The editor could not be loaded")).to_be_visible()
        expect(page.locator(".earlier-code pre")).to_have_text("print('old')")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download it as a notebook").click()
        notebook = nbformat.read(download.value.path(), 4)
    nbformat.validate(notebook)
    _, files, *cells = (cell.source for cell in notebook.cells)
    assert cells == [*OWN[:8], "print('mine')", *OWN[9:]]
    subprocess.run([sys.executable, "-c", files], cwd=tmp_path, check=True)
    assert sorted(path.name for path in tmp_path.rglob("*.*")) == ["3.txt", "own.toml"]
    assert "Is it?" in course.quiz(tmp_path / "own.toml").text


def test_the_project_is_finished_in_the_page_from_answers_saved_earlier(tab, host):
    tab.goto(f"{host[0]}/16_build_it_yourself.html")
    for name in STAGES:
        saved = {"code": course.solution(name).text + "print('mine')", "passed": True}
        item = [f"milviz code: {name}", json.dumps(saved)]
        tab.evaluate("(item) => localStorage.setItem(...item)", item)
    tab.reload()
    assert tab.get_by_text("you need the notebook").count() == 0
    expect(tab.locator(".cell").last).to_contain_text("Press Run to see your result")
    expect(tab.locator(".printed", has_text="yours still needs")).to_have_count(0)
    expect(tab.get_by_role("link", name="Download my_mil.py")).to_have_count(0)
    stage = tab.locator("[data-exercise=fit_svm]")
    expect(stage).to_have_attribute("data-passed", "true")
    result = run_cell(stage, "def fit_svm(): ...\nfit_svm = course.borrow(fit_svm)")
    expect(result).to_contain_text("is right")
    expect(result).not_to_contain_text("mine")
    run_cell(picture := stage.locator("+ .cell"))
    expect(picture.locator('+ figure [data-layer="Your fit_svm/margins"] > *')).to_have_count(3)

    start = time.monotonic()
    result = run_cell(stage.locator("~ .cell").nth(-2))
    scores = np.array(re.findall(r"library (\d+)% +yours (\d+)%", result.inner_text()), int)
    print(f"Musk1 took {time.monotonic() - start:.0f} s:", scores.tolist())
    assert scores.shape == (3, 2)
    assert np.abs(scores[:, 0] - scores[:, 1]).max() <= 5
    with tab.expect_download() as download:
        run_cell(tab.locator(".cell").last).get_by_role("link", name="Download my_mil.py").click()
    exec(download.value.path().read_text(encoding="utf-8"), names := {})
    assert course.check(names["fit_milis"])
    tab.locator("[data-exercise=squared_distances]").get_by_role(
        "button", name="Start again"
    ).click()
    expect(tab.locator("[data-exercise=fit_codebook]")).to_have_attribute("data-passed", "false")
    expect(stage).to_have_attribute("data-passed", "false")  # borrowed code may call any stage
    expect(tab.locator("[data-exercise=normalise_rows]")).to_have_attribute("data-passed", "true")
    expect(tab.get_by_role("link", name="Download my_mil.py")).to_have_count(0)


def test_on_a_phone_the_accuracy_and_a_message_are_in_view_with_the_controls(browser, host):
    with watched_page(browser, **PHONE) as page:
        page.goto(f"{host[0]}/playground.html#fisher")
        player = live(page)
        player.locator(".mv-controls").evaluate(
            "(node) => node.scrollIntoView({ block: 'center' })"
        )
        expect(player.locator(".mv-status-value")).to_be_in_viewport(ratio=1)
        player.get_by_role("button", name="Share").click()
        file = {"name": "a.json", "mimeType": "application/json", "buffer": b"{"}
        player.locator("[type=file]").set_input_files(file)
        expect(player.locator(".mv-message", has_text="a.json")).to_be_in_viewport(ratio=1)


def test_a_swipe_over_a_chart_scrolls_the_page(browser, folder):
    with watched_page(browser, **PHONE) as page:
        page.goto((folder / "20_own.html").as_uri())
        page.locator(".chart").scroll_into_view_if_needed()
        (x, y), before = centre(page.locator(".chart .main-svg").first), page.evaluate("scrollY")
        touch(page, (x, y), (x, y + 40), (x, y + 80))
        page.wait_for_function("(before) => scrollY < before - 20", arg=before)


def test_exercises_are_checked_stopped_kept_and_downloaded(tab, host, tmp_path):
    tab.goto(f"{host[0]}/03_mivlad.html")
    box = tab.locator("[data-exercise=normalise]")

    def try_out(code):
        box.get_by_role("textbox").click()
        tab.keyboard.press("Control+a")
        tab.keyboard.insert_text(code)
        tab.keyboard.press("Shift+Enter")

    wrong = "def normalise(v):\n    print('<b>')\n    return v / np.linalg.norm(v)"
    try_out(wrong)
    exec(wrong, names := {"np": np})
    expect(box.locator(".milviz-failed")).to_contain_text(
        course.check(names["normalise"]).text[-60:]
    )
    assert box.locator("img").evaluate("(img) => img.decode().then(() => img.height)") > 100
    expect(box.locator(".printed")).to_contain_text("<b>")
    try_out("def normalise(v:")
    expect(box.locator(".printed")).to_contain_text("SyntaxError")
    try_out("def normalise(v):\n    while True:\n        pass")
    expect(box.get_by_role("status")).to_have_text("Running…")
    player = live(tab)
    player.get_by_role("slider", name="C", exact=True).press("ArrowRight")
    expect(player.locator(".mv-caption")).to_contain_text("C = 2")
    box.get_by_role("button", name="Stop").click()
    right = course.solution("normalise").text
    try_out(right)
    expect(box.locator(".milviz-passed")).to_contain_text("is right")
    tab.locator(".milviz-right summary").first.click()
    assert not serious_faults(tab, {"exclude": [".milviz-player"]})

    tab.reload()
    expect(box.get_by_role("textbox")).to_contain_text("np.sign(v)")
    expect(tab.locator(".milviz-right[open]")).to_have_count(1)
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download it as a notebook").click()
    notebook = nbformat.read(download.value.path(), 4)
    nbformat.validate(notebook)
    assert f"{right}\n\ncourse.check(normalise)" in [cell.source for cell in notebook.cells]
    assert "](data:image/png" in notebook.cells[0].source
    tab.get_by_role("link", name="milviz", exact=True).click()
    expect(tab.locator(".progress").first).to_have_text("1 of 5 questions · 1 of 3 exercises")


@pytest.mark.parametrize("trouble", ["opened as a file", "connection was lost", "too old"])
def test_without_python_the_players_stay_and_the_page_says_why(browser, folder, host, trouble):
    with watched_page(browser, **PHONE) as page:
        if trouble == "connection was lost":
            page.context.route("**/*.wasm", lambda route: route.abort())
        elif trouble == "too old":
            page.add_init_script("delete window.WebAssembly")
        page.goto(f"{folder.as_uri() if 'file' in trouble else host[0]}/03_mivlad.html")
        expect(page.locator(".explorer .aside").last).to_contain_text(trouble)
        expect(page.get_by_text("Needs the live site").first).to_be_visible()
        expect(page.locator(".download")).to_be_visible(visible="file" not in trouble)
        player = page.locator(".sweep .milviz-player").last
        player.press("ArrowRight")
        wait_for_step(player, 2)
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_in_firefox(firefox, host):
    firefox.navigate(f"{host[0]}/playground.html#vlad")
    mark = firefox.find_element("css selector", '[data-live] [data-layer="plane/centres"] > *')
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(0, 0, origin=mark).pointer_down().pointer_move(30, -20, origin="pointer")
    mouse.pointer_up().perform()
    firefox.find_element("css selector", "[data-control=resume] :enabled")
    firefox.find_element("css selector", ".share button").click()
    link = firefox.find_element("css selector", ".share input").get_property("value")
    firefox.find_element("css selector", "[data-live]:not([data-gliding])")
    values = firefox.find_elements("css selector", '[data-layer="vector/values"] > *')
    setup = parse_link(link.rpartition(":")[2])
    assert setup.is_pinned
    assert as_numbers(value.text for value in values) == library_s_bars(setup)
