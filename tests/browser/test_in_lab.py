"""Walkthroughs and explorers in real JupyterLab."""

import io
import json
import urllib.error
import urllib.request

import nbformat
import numpy as np
import pytest
from PIL import Image

import milviz
from tests.browser.reading import (
    bar_values,
    centre,
    expect,
    go_to,
    lit_code,
    marks,
    serious_faults,
    touch,
    wait_for_step,
    wait_until_still,
)
from tests.lab import (
    ask_kernel,
    command,
    run_all,
    show_cell,
    shut_down_kernel,
    wait_until_idle,
    watched_page,
)

VLAD_NOW = """
bag = e.data.bags[e.settings["bag"]]
print(milviz.maths.vlad_vector(bag, e.state).tolist())
"""


@pytest.fixture(scope="module")
def notebook(browser, lab):
    """One notebook whose only cell the tests rewrite: starting Lab and a kernel is slow."""
    with watched_page(browser, has_touch=True) as page:
        lab.write("explore.ipynb", "import milviz", "")
        lab.open(page, "explore.ipynb")
        yield page
        shut_down_kernel(page)


def explorer(page, call):
    page.evaluate(
        "(code) => jupyterapp.shell.currentWidget.model.cells.get(1).sharedModel.setSource(code)",
        f"e = milviz.explore.{call}\ne",
    )
    run_all(page)
    player = page.locator(".milviz-explorer .milviz-player[data-step]")
    player.wait_for()
    show_cell(page, 1)
    return player


def in_kernel(page, expression):
    return json.loads(ask_kernel(page, f"import json; print(json.dumps({expression}))"))


def assert_bars_are_the_library_s(page, player):
    wait_until_still(player)
    assert bar_values(player) == pytest.approx(json.loads(ask_kernel(page, VLAD_NOW)), abs=0.0051)


def test_the_server_wants_its_token(lab):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(f"http://127.0.0.1:{lab.port}/api/contents")


def test_a_student_steps_through_the_first_notebook(page, lab):
    cells = nbformat.read(lab.folder / "00_start_here.ipynb", 4).cells
    lab.open(page, "00_start_here.ipynb")
    run_all(page)
    page.get_by_role("link", name="Go back to the start").click()
    expect(page.get_by_role("heading", name="A bag is like")).to_be_in_viewport()
    shut_down_kernel(page)
    for name, title in [("vlad", "miVLAD"), ("fisher", "miFV"), ("milis", "MILIS")]:
        code = [i for i, cell in enumerate(cells) if cell.cell_type == "code"]
        show_cell(page, next(i for i in code if f"walkthroughs.{name}(" in cells[i].source))
        player = page.locator(f'.milviz-host .milviz-player[aria-label^="{title}."]')
        player.locator(".mv-caption").click()
        last = int(player.get_attribute("data-steps")) - 1
        back = [("ArrowLeft", last - 1), ("ArrowLeft", last - 2)]
        for key, step in [("Home", 0), ("ArrowRight", 1), ("End", last), *back]:
            page.keyboard.press(key)
            wait_for_step(player, step)
        expect(player.locator(".mv-caption")).to_contain_text("so the SVM calls it")
        assert marks(player, "space/new").count() == 1
        assert marks(player, "plane/pool").count() >= 96


def test_the_picture_follows_a_drag_before_it_is_released(notebook):
    player = explorer(notebook, "vlad()")
    before, (x, y) = bar_values(player), centre(marks(player, "plane/centres").first)
    notebook.mouse.move(x, y)
    notebook.mouse.down()
    notebook.mouse.move(x + 50, y - 60, steps=12)
    assert_bars_are_the_library_s(notebook, player)
    assert bar_values(player) != before
    notebook.mouse.up()
    assert_bars_are_the_library_s(notebook, player)
    assert centre(marks(player, "plane/centres").first) == pytest.approx((x + 50, y - 60), abs=1.5)
    expect(player.locator(".mv-status-value")).to_have_text(
        f"{in_kernel(notebook, 'e.accuracy'):.0%}"
    )
    notebook.get_by_role("button", name="Resume the fit").click()
    expect(notebook.get_by_role("button", name="Resume the fit")).to_be_hidden()
    wait_until_still(player)
    assert bar_values(player) == pytest.approx(before, abs=0.2)


def test_touch_and_keyboard_drag_too(notebook):
    player = explorer(notebook, "vlad()")
    start, (x, y) = (
        in_kernel(notebook, "e.state.tolist()"),
        centre(marks(player, "plane/centres").last),
    )
    touch(notebook, (x, y), (x, y + 20), (x, y + 60))
    assert_bars_are_the_library_s(notebook, player)
    player.get_by_role("application").focus()
    for key in ["n", "Shift+ArrowUp", "Shift+ArrowUp", "Escape"]:
        notebook.keyboard.press(key)
    assert_bars_are_the_library_s(notebook, player)
    moved = np.subtract(in_kernel(notebook, "e.state.tolist()"), start)
    assert moved[0, 1] > 0.3 > -0.3 > moved[1, 1]


def test_a_gaussian_s_grip_and_a_control_change_the_fisher_bars(notebook):
    player = explorer(notebook, "fisher()")
    x, y = centre(marks(player, "plane/width").first)
    notebook.mouse.move(x, y)
    notebook.mouse.down()
    notebook.mouse.move(x + 30, y, steps=4)
    notebook.mouse.up()
    vector = "milviz.maths.fisher_vector(e.data.bags[e.settings['bag']], *e.state).tolist()"
    wait_until_still(player)
    assert in_kernel(notebook, "e.settings['max_iter']") == 0
    assert bar_values(player) == pytest.approx(in_kernel(notebook, vector), abs=0.0051)
    notebook.get_by_role("slider", name="K", exact=True).press("ArrowRight")
    expect(marks(player, "vector/values")).to_have_count(15)
    wait_until_still(player)
    assert bar_values(player) == pytest.approx(in_kernel(notebook, vector), abs=0.0051)
    go_to(player, 2)
    expect(player.locator(".mv-caption")).to_contain_text("K = 3")


def test_clicking_a_decoy_makes_it_a_prototype(notebook):
    player = explorer(notebook, "milis()")
    assert in_kernel(notebook, "[e.settings['gamma'], e.settings['beta']]") == ["scale", "scale"]
    row = int(np.vstack(milviz.datasets.toy("decoy").bags)[:, 0].argmax())
    notebook.mouse.click(*centre(marks(player, "plane/pool").nth(row)))
    expect(notebook.locator(".mv-message")).to_contain_text("Q goes from")
    assert in_kernel(notebook, f"int(e.model.prototype_indices_[{row // 12}])") == row % 12
    objective = in_kernel(notebook, "e.model.objective_history_[-1]")
    expect(marks(player, "history/value")).to_have_text(f"Q = {objective:.4f}")


def test_drawing_and_handing_on(notebook, tmp_path):
    player = explorer(notebook, "bags(frame='bags')")
    for name in ["Draw", "Blank sheet", "New + bag"]:
        notebook.get_by_role("button", name=name).click()
    expect(player).to_have_attribute("data-tool", "positive")
    for x in (150, 200, 250):
        player.get_by_role("application").click(position={"x": x, "y": 80})
    expect(marks(player, "plane/pool")).to_have_count(5)
    notebook.get_by_role("button", name="Undo").click()
    expect(marks(player, "plane/pool")).to_have_count(4)
    notebook.get_by_role("button", name="Share").click()
    with notebook.expect_download() as download:
        notebook.get_by_role("button", name="Save the scene").click()
    download.value.save_as(tmp_path / "mine.json")
    assert [len(bag) for bag in milviz.explore.load(tmp_path / "mine.json").data.bags] == [1, 1, 2]
    notebook.get_by_role("button", name="Reset").click()
    expect(marks(player, "plane/pool")).to_have_count(480)
    with notebook.expect_file_chooser() as chooser:
        notebook.get_by_role("button", name="Open a scene").click()
    chooser.value.set_files(tmp_path / "mine.json")
    expect(marks(player, "plane/pool")).to_have_count(4)


@pytest.mark.parametrize("name", ["fisher", "milis", "representatives"])
def test_every_tab_fits_one_screen_and_is_accessible(notebook, name):
    explorer(notebook, f"{name}()")
    box, heights = notebook.locator(".milviz-explorer"), set()
    for tab in box.locator("[data-control=tab] button").all():
        tab.click()
        ask_kernel(notebook, "")
        heights.add(box.bounding_box()["height"])
        if name == "fisher":
            assert serious_faults(notebook, ".milviz-explorer") == []
    assert max(heights) <= notebook.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    assert max(heights) - min(heights) < 2


def test_with_its_code_open_an_explorer_fits_one_screen_and_follows_a_drag(notebook):
    player = explorer(notebook, "fisher(frame='overview')")
    player.press("c")
    expect(lit_code(player).first).to_contain_text("def decide")
    room = notebook.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    assert player.bounding_box()["height"] <= room
    assert serious_faults(notebook, ".milviz-explorer") == []

    x, y = centre(marks(player, "plane-overview/centres").first)
    notebook.mouse.move(x, y)
    notebook.mouse.down()
    notebook.mouse.move(x + 20, y - 20, steps=3)
    notebook.mouse.up()
    wait_until_still(player)
    assert centre(marks(player, "plane-overview/centres").first)[0] == pytest.approx(x + 20, abs=2)
    expect(player.locator(".mv-phase-now")).to_have_text("Overview")  # a drag is not a click
    notebook.mouse.click(*centre(player.locator("[data-layer$='/stage'] > *").last))
    expect(player.locator(".mv-phase-now")).not_to_have_text("Overview")
    player.get_by_text("sums = step.fisher_vectors(bags, mixture)").click()
    expect(player.locator(".mv-caption")).to_contain_text("The dashed ghosts")


def test_the_keys_work_after_any_control(notebook):
    player = explorer(notebook, "fisher(frame='pull-mu')")

    def choose(menu):
        menu.click()
        for key in ("ArrowDown", "Enter"):
            notebook.keyboard.press(key)

    def drag():
        x, y = centre(marks(player, "plane/centres").first)
        notebook.mouse.move(x, y)
        notebook.mouse.down()
        notebook.mouse.move(x + 20, y, steps=2)
        notebook.mouse.up()

    names = ("Resume the fit", "Vector", "σ", "Reset", "Undo", "Settings")
    for use in [
        player.get_by_role("slider", name="K", exact=True).click,
        drag,
        *(player.get_by_role("button", name=name, exact=True).click for name in names),
        lambda: choose(player.get_by_label("Speed")),
        lambda: choose(player.get_by_label("start", exact=True)),
    ]:
        use()
        wait_until_still(player)
        expect(player).not_to_have_attribute("data-replaying", "")
        step = int(player.get_attribute("data-step"))
        for key, to in [("ArrowLeft", -1), ("ArrowLeft", -2), ("PageDown", -1), ("PageDown", 0)]:
            notebook.keyboard.press(key)
            wait_for_step(player, step + to)
    for button in ("Pause", "Play"):
        notebook.keyboard.press(" ")
        expect(player.get_by_role("button", name=button)).to_be_visible()
    for key, state in [
        ("Shift+F", "document.fullscreenElement"),
        ("f", "!document.fullscreenElement"),
    ]:
        notebook.keyboard.press(key)
        notebook.wait_for_function(state)


def test_an_export_arrives_although_the_reader_has_clicked_elsewhere(notebook):
    player = explorer(notebook, "milis()")
    player.get_by_role("button", name="Share").click()
    with notebook.expect_download() as download:
        player.get_by_role("button", name="Web page").click()
        notebook.locator(".jp-InputPrompt").nth(1).dispatch_event("mousedown")
        notebook.locator("#jp-top-panel").click()
    assert download.value.suggested_filename == "milis.html"


def test_ctrl_s_saves_and_shift_enter_goes_on_and_quiz_answers_are_kept(page, lab):
    cells = [
        "milviz.course.quiz('03-by-hand')",
        "milviz.walkthroughs.bags()",
        "milviz.explore.bags()",
    ]
    lab.write("keys.ipynb", "import milviz", *cells, "")
    lab.open(page, "keys.ipynb")
    run_all(page)
    notebook = "jupyterapp.shell.currentWidget"
    # Saves are counted, since an explorer can make the notebook dirty again while one is under way.
    count = "(_, state) => { window.saves = (window.saves ?? 0) + (state === 'completed') }"
    page.evaluate(f"void {notebook}.context.saveState.connect({count})")
    for cell, target in enumerate(["summary", ".mv-caption", ".mv-caption"], 1):
        show_cell(page, cell)
        page.locator(".jp-CodeCell").nth(cell).locator(target).first.click()
        page.evaluate(f"{notebook}.model.dirty = true")
        page.keyboard.press("Control+s")
        page.wait_for_function(f"window.saves >= {cell}")
        page.keyboard.press("Shift+Enter")
        page.wait_for_function(f"{notebook}.content.activeCellIndex === {cell + 1}")
    assert "official Jupyter news" not in page.inner_text("body")

    expect(page.locator(".milviz-explorer .milviz-player[data-step]")).to_have_count(1)
    command(page, "docmanager:save")
    shut_down_kernel(page)
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".mv-message")).to_contain_text("run this cell again")
    lab.open(page, "keys.ipynb", kernel=False)
    show_cell(page, 1)
    expect(page.locator(".milviz-quiz details[open]")).to_have_count(1)
    page.get_by_role("button", name="Clear my answers").click()
    expect(page.locator(".milviz-quiz details[open]")).to_have_count(0)


def test_nothing_is_bright_white_in_the_dark_theme(page, lab):
    lab.write(
        "dark.ipynb",
        "from milviz import MiVLAD, charts, course, datasets",
        "course.seed_chart(course.over_seeds('witness', {'a': MiVLAD()}, n_seeds=2))",
        "charts.terrain(datasets.toy('needle', 6))",
        "def bag_means(bags): return [bag.max(axis=0) for bag in bags]\ncourse.check(bag_means)",
    )
    lab.open(page, "dark.ipynb")
    command(page, "apputils:change-theme", theme="JupyterLab Dark")
    try:
        page.wait_for_selector("[data-jp-theme-light=false]", state="attached")
        run_all(page)
        for cell, target in enumerate([".main-svg", "canvas", "img"], 1):
            show_cell(page, cell)
            page.locator(".jp-CodeCell").nth(cell).locator(target).first.wait_for()
            box = page.locator(".jp-OutputArea").nth(cell).screenshot()
            assert np.mean(np.asarray(Image.open(io.BytesIO(box)).convert("L")) > 220) < 0.05
    finally:
        command(page, "apputils:change-theme", theme="JupyterLab Light")


def test_the_accuracy_map_is_drawn(notebook):
    explorer(notebook, "compare(milviz.datasets.toy('ring', 12))")
    notebook.get_by_role("button", name="Accuracy map").click()
    expect(notebook.locator('[data-layer="map/scores"] > *')).to_have_count(25)


def test_explorers_start_in_five_open_lessons_although_anywidget_gives_up_on_each(page, lab):
    """As on a busy machine, where it stops waiting for a widget after two seconds."""
    lessons = sorted(path.name for path in lab.folder.glob("0[1-5]*.ipynb"))
    lab.open(page, lessons[0])
    page.evaluate(
        """() => {
            AbortSignal.timeout = () => {
                const controller = new AbortController();
                queueMicrotask(() => controller.abort());
                return controller.signal;
            };
        }"""
    )
    for name in lessons:
        command(page, "docmanager:open", path=name)
        wait_until_idle(page)
        page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
    for name in lessons:
        command(page, "docmanager:open", path=name)
        for index, cell in enumerate(nbformat.read(lab.folder / name, 4).cells):
            if cell.cell_type == "code" and cell.source.splitlines()[-1].startswith("explore."):
                page.wait_for_function(
                    "(i) => jupyterapp.shell.currentWidget.model.cells.get(i).outputs.length",
                    arg=index,
                )
                show_cell(page, index)
                page.wait_for_function(
                    """(i) => jupyterapp.shell.currentWidget.content.widgets[i].node
                        .querySelector(".mv-control button:enabled")""",
                    arg=index,
                )
        expect(page.locator(".milviz-still:visible")).to_have_count(0)
        shut_down_kernel(page)


def test_rerunning_a_cell_leaks_no_widgets(notebook):
    counts = []
    for _ in range(3):
        explorer(notebook, "vlad()")
        counts.append(
            in_kernel(notebook, "len(__import__('ipywidgets').widgets.widget._instances)")
        )
    assert counts[0] == counts[1] == counts[2]
    expect(notebook.locator(".milviz-still")).to_be_hidden()


def test_a_saved_notebook_reopens_with_its_pictures(page, lab):
    lab.write(
        "saved.ipynb", "import milviz\nmilviz.walkthroughs.kmeans()", "milviz.explore.kmeans()"
    )
    lab.open(page, "saved.ipynb")
    run_all(page)
    command(page, "docmanager:save")
    shut_down_kernel(page)
    lab.open(page, "saved.ipynb", kernel=False)
    show_cell(page, 0)
    go_to(page.locator(".milviz-host .milviz-player"), 3)
    show_cell(page, 1)
    expect(page.locator(".milviz-still img")).to_be_visible()
    expect(page.get_by_text("Run the cells down to this one")).to_be_visible()
    expect(page.get_by_text("model not found")).to_be_attached()
    expect(page.get_by_text("model not found")).to_be_hidden()

    stranger = nbformat.read(lab.folder / "saved.ipynb", 4)
    stranger.cells[0].source += "  # any change voids the signature"
    nbformat.write(stranger, lab.folder / "untrusted.ipynb")
    lab.open(page, "untrusted.ipynb", kernel=False)
    for cell in (0, 1):
        show_cell(page, cell)
        expect(page.locator(".jp-CodeCell").nth(cell).locator("img")).to_be_visible()
    assert page.locator(".milviz-player").count() == 0


def test_on_musk_marks_glide_to_another_view_and_ctrl_z_undoes_a_drag(notebook):
    player = explorer(notebook, 'fisher(milviz.datasets.load("musk1"), controls=["view"])')
    wait_until_still(player)
    accuracy, mean = player.locator(".mv-status-value"), marks(player, "plane/centres").first
    before, score = centre(mean), accuracy.text_content()
    mean.evaluate("(node) => { node.dataset.old = 'yes' }")
    player.get_by_label("view", exact=True).select_option("classifier's direction")
    expect(marks(player, "plane/_y")).to_contain_text("classifier")
    wait_until_still(player)
    expect(mean).to_have_attribute("data-old", "yes")
    expect(accuracy).to_have_text(score)
    start = centre(mean)
    assert start != pytest.approx(before, abs=3)
    notebook.mouse.move(*start)
    notebook.mouse.down()
    notebook.mouse.move(start[0] - 40, start[1] + 20, steps=3)
    notebook.mouse.up()
    expect(player.get_by_role("button", name="Resume the fit")).to_be_visible()
    notebook.keyboard.press("Control+z")
    expect(player.get_by_role("button", name="Resume the fit")).to_be_hidden()
    code = "jupyterapp.shell.currentWidget.model.cells.get(1).sharedModel.getSource()"
    assert "musk1" in notebook.evaluate(code)
