"""TeX as MathML. JupyterLab's MathJax allows more than math-core does, so some is rewritten."""

import re

from math_core import LatexToMathML

_MACROS = {
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "pmb": r"\boldsymbol{#1}",
    "mathclap": "{#1}",
    "smash": "{#1}",
    "ref": r"\eqref{#1}",
    "LaTeX": r"\text{LaTeX}",
    "TeX": r"\text{TeX}",
}
_SYNONYMS = {
    r"\\DeclareMathOperator(\*?)\s*\{?(\\\w+)\}?\s*\{([^{}]*)\}": r"\\def\2{\\operatorname\1{\3}}",
    r"\\(mbox|hbox|textnormal|textup)\b": r"\\text",
    r"\\\\\[-?[\d.]+\s*[a-z]{2}\]": r"\\\\",  # a larger gap between two rows
    r"\\(begin|end)\{(align|equation|gather|multline)\}": r"\\\1{\2*}",  # JupyterLab numbers none
    r"\\(begin|end)\{(alignat|flalign)\*?\}(\{\d+\})?": r"\\\1{align*}",
    r"\\(begin|end)\{(split|alignedat)\}(\{\d+\})?": r"\\\1{aligned}",
    r"\\(begin|end)\{smallmatrix\}": r"\\\1{matrix}",
    r"\\begin\{eqnarray\*?\}": r"\\begin{darray}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{darray}",
}
_DEFINITION = re.compile(r"\\(?:re)?newcommand\*?\s*\{?(\\[a-zA-Z]+)\}?\s*(?:\[(\d)\])?\s*(?=\{)")
_TEXT = re.compile(r"\\text\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_TAKES_A_TAG = re.compile(r"\\begin\{(align|equation|gather|multline)\*\}")


class Formulas:
    """Those of one lesson. A macro that one of them defines works in all later ones."""

    def __init__(self) -> None:
        self._converter = LatexToMathML(
            macros=_MACROS, global_group=True, fancy_error=False, allow_unreliable_rendering=True
        )

    def mathml(self, tex: str, is_block: bool) -> str:
        """It raises math-core's LatexError."""
        for pattern, synonym in _SYNONYMS.items():
            tex = re.sub(pattern, synonym, tex)
        tex = _TEXT.sub(_as_text, _DEFINITION.sub(_as_def, tex))
        if re.search(r"\\(tag|label)\b", tex) and not _TAKES_A_TAG.search(tex):
            tex = "\\begin{equation*}" + tex + "\n\\end{equation*}"
        return self._converter.convert_with_global_state(tex, displaystyle=is_block)


def _as_def(found: re.Match[str]) -> str:
    r"""Only \def works both for a new name and for one that is taken, such as \R."""
    parameters = "".join(f"#{n + 1}" for n in range(int(found[2] or 0)))
    return f"\\def{found[1]}{parameters}"


def _as_text(found: re.Match[str]) -> str:
    r"""In MathJax's \text, an underscore is a letter, and $...$ is a formula."""
    parts = re.split(r"(?<!\\)\$", found[1])
    parts[::2] = ["\\text{" + re.sub(r"(?<!\\)([_&])", r"{\\\1}", p) + "}" for p in parts[::2]]
    return "{" + "".join(parts) + "}"
