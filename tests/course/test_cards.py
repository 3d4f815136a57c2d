"""Quizzes, listings and the seed chart."""

import inspect
import re

import pandas as pd
import pytest

from milviz import MiVLAD, course, maths
from milviz.course._card import prose
from milviz.course._quiz import _RELEASED, quizzes
from tests.lab import run_all, show_cell


@pytest.mark.parametrize("name", quizzes())
def test_each_question_has_one_right_answer_and_every_option_a_reason(name):
    for question in quizzes()[name]:
        assert sum(option.is_right for option in question.options) == 1
        assert len(question.options) >= 2
        assert all(option.why for option in question.options)
        assert not any(option.why in repr(course.quiz(name)) for option in question.options)


def test_every_question_has_an_id_and_none_that_was_released_is_lost():
    questions = [question for quiz in quizzes().values() for question in quiz]
    assert all(question.id and not question.was for question in questions)
    assert set(_RELEASED) <= {question.id for question in questions}


def test_quiz_keeps_its_answers_folded_without_script_or_style(page):
    html = course.quiz("03-by-hand")._repr_html_()
    page.set_content(re.sub(r"<(style|script)>.*?</\1>| class=\"[^\"]*\"", "", html))
    assert "(4, 0, −1, 4)" in page.inner_text("body")
    assert not re.search("Yes|No", page.inner_text("body"))
    page.locator("summary").nth(3).click()
    assert "No. Those are the mean residuals" in page.inner_text("body")


def test_quiz_answers_to_the_keyboard_and_follows_the_theme_in_jupyterlab(lab, page):
    lab.write("quiz.ipynb", 'from milviz import course\ncourse.quiz("03-by-hand")')
    lab.open(page, "quiz.ipynb")
    run_all(page)
    show_cell(page, 0)
    card = page.locator(".milviz-quiz")
    card.locator("summary").nth(1).focus()
    for key in ("Space", "Tab", "Enter"):
        page.keyboard.press(key)
    assert re.findall(r"Yes\.|No\.", card.inner_text()) == ["No.", "Yes."]
    background = "(card) => getComputedStyle(card).backgroundColor"
    assert card.evaluate(background) == "rgb(255, 255, 255)"
    page.evaluate("document.body.dataset.jpThemeLight = 'false'")
    assert card.evaluate(background) == "rgb(17, 17, 17)"


def test_text_stays_text():
    assert prose("a <b> & `x < y`") == "a &lt;b&gt; &amp; <code>x &lt; y</code>"


def test_source_is_the_code_that_runs():
    assert repr(course.source(maths.vlad_vector)) == inspect.getsource(maths.vlad_vector)


def test_seed_chart_draws_every_seed_and_the_means():
    chart = course.seed_chart(pd.DataFrame({"a": [0.5, 0.7], "b": [1.0, 0.9]}))
    dots, means = chart.data
    assert sorted(dots.x) == pytest.approx([50, 70, 90, 100])
    assert list(means.x) == pytest.approx([60, 95])


def test_over_seeds_leaves_the_models_as_they_were():
    model = MiVLAD()
    assert course.over_seeds("between", {"a": model}, n_seeds=2).shape == (2, 1)
    assert model.standardize
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: course.quiz("3"), "03-predict"),
        (lambda: course.source("vlad"), "functions"),
        (lambda: course.over_seeds("ring", [MiVLAD()]), "models"),
        (lambda: course.over_seeds("ring", {"a": MiVLAD()}, n_seeds=0), "n_seeds"),
        (lambda: course.seed_chart([0.5]), "accuracies"),
    ],
)
def test_bad_input_is_named(call, said):
    with pytest.raises(ValueError, match=said):
        call()
