"""The page that `nbgrader generate_feedback` writes. It asks nothing of any host."""

from pathlib import Path

from jinja2 import Template
from markdown_it import MarkdownIt
from marking import blank_sheet, name_of, tests_in
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbconvert.exporters import Exporter

from milviz.drawing import mathml


def _formula(tex, options):
    return mathml(tex, "block" if options["display_mode"] else "inline")


_SHEET = MarkdownIt().use(dollarmath_plugin, renderer=_formula)
_WORDS = MarkdownIt("zero").enable("backticks")  # a verdict may quote the student's text
_PAGE = Path(__file__).with_name("feedback_page.html.j2")


class Page(Exporter):
    def _file_extension_default(self):
        return ".html"

    def from_notebook_node(self, nb, resources=None, **options):
        nb, resources = super().from_notebook_node(nb, resources, **options)
        sheet = blank_sheet(resources).cells
        comments = {name_of(c): c.metadata.nbgrader.get("comment") for c in nb.cells if name_of(c)}
        questions = []
        for name, test in tests_in(nb).items():
            place = [name_of(cell) for cell in sheet].index(name)
            heading, _, text = sheet[place - 1].source.partition("\n")
            *code, verdict = test.outputs
            said = verdict.get("evalue") or verdict.data["text/plain"]
            words, _, evidence = said.partition("\n\n")
            questions.append(
                test.metadata.nbgrader
                | {
                    "name": name,
                    "heading": _SHEET.renderInline(heading.lstrip("# ")),
                    "text": _SHEET.render(text),
                    "code": "".join(output.text for output in code),
                    "is_right": verdict.output_type != "error",
                    "words": [_WORDS.renderInline(line) for line in words.splitlines()],
                    "evidence": evidence,
                    # nbgrader says this of an unchanged cell, though the answer may be in another.
                    "comment": (comments.get(name) or "").removeprefix("No response."),
                }
            )
        title = sheet[0].source.partition("\n")[0].lstrip("# ")
        page = Template(_PAGE.read_text(encoding="utf-8"), autoescape=True)
        return page.render(resources["nbgrader"], title=title, questions=questions), resources
