"""Markdown, TeX, code and templates as HTML."""

import re
from html import escape
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from gdlib.checks.verdict import as_html

HERE = Path(__file__).parent
_TEX = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_THOUSANDS = re.compile(r"(?<=\d)\{,\}(?=\d)")
# The font's primes are raised already, and Chromium would raise them a second time.
_PRIMES = re.compile(r"<msup>(<mi>[^<]*</mi>)<mo>([′″‴])</mo></msup>")


def maths(tex: str, display: bool) -> str:
    try:
        mathml = _TEX.convert_with_local_state(
            _THOUSANDS.sub(r"\\text{,}", tex), displaystyle=display
        )
    except LatexError as error:
        raise ValueError(f"cannot typeset ${tex}$: {error}") from None
    mathml = _PRIMES.sub(r"<mrow>\1<mi>\2</mi></mrow>", mathml)
    return f'<span class="equation scrolls">{mathml}</span>' if display else mathml


def code(source: str, language: str = "python", _attributes: str = "") -> Markup:
    python = language in ("python", "py", "ipython3")
    body = (
        highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)) if python else escape(source)
    )
    return Markup(f'<pre class="code scrolls"><code>{body.rstrip()}</code></pre>')


_MARKDOWN = MarkdownIt("commonmark", {"highlight": code, "typographer": True})
_MARKDOWN.enable(["table", "strikethrough", "smartquotes"])
_MARKDOWN.use(dollarmath_plugin, double_inline=True, allow_labels=False)
for _rule in ("math_inline", "math_inline_double", "math_block"):
    _MARKDOWN.add_render_rule(
        _rule, lambda _, tokens, at, *__: maths(tokens[at].content, tokens[at].markup == "$$")
    )


def markdown(source: str) -> Markup:
    return Markup(_MARKDOWN.render(source))


def inline_markdown(source: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(source))


_TEMPLATES = Environment(
    loader=FileSystemLoader(HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["with_code"] = lambda text: Markup(as_html(text))


def render(template: str, **values: Any) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))
