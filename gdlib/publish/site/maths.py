"""TeX as MathML, which browsers set by themselves and screen readers can speak."""

import re

from bs4 import BeautifulSoup
from math_core import LatexError, LatexToMathML

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_PHONE_LINE = 24  # symbols
# Where the converter would space things differently from TeX: 10{,}000 and (1,\ -2).
_TEX_MENDS = {r"(?<=\d)\{,\}(?=\d)": r"\\text{,}", r",\\ -": r",\\ {-}"}
# Where Chromium would misplace things: it raises a prime twice, and drops the bracket of \big)^2.
_MATHML_MENDS = {
    r"<msup>(<mi>[^<]*</mi>)<mo>([′″‴])</mo></msup>": r"<mrow>\1<mi>\2</mi></mrow>",
    r"<(msu[bp]|msubsup)>(<mo minsize[^>]*>.</mo>)": r"<\1><mrow><mn></mn>\2</mrow>",
}


def _mend(text: str, mends: dict[str, str]) -> str:
    for pattern, replacement in mends.items():
        text = re.sub(pattern, replacement, text)
    return text


def typeset(tex: str, display: bool) -> str:
    try:
        mathml = _CONVERTER.convert_with_local_state(_mend(tex, _TEX_MENDS), displaystyle=display)
    except LatexError as error:
        raise ValueError(f"cannot typeset ${tex}$: {error}") from None
    formula = BeautifulSoup(_mend(mathml, _MATHML_MENDS), "html.parser")
    if display:
        piece = '<math displaystyle="true">{}</math>'.format
        spans = (f"<span>{''.join(map(piece, pieces))}</span>" for pieces in _statements(formula))
        return f'<span class="equation scrolls">{"".join(spans)}</span>'
    if len(formula.text) <= _PHONE_LINE:
        return str(formula)
    return " ".join("<wbr>".join(map("<math>{}</math>".format, p)) for p in _statements(formula))


def _statements(formula: BeautifulSoup) -> list[list[str]]:
    """MathML never wraps, so cut it where a phone may break it: at wide gaps, and then at `=`."""
    statements = [[""]]
    for part in formula.select("math > *"):
        if part.name == "mspace" and part.get("width") == "2em":
            statements.append([""])
        elif part.name == "mo" and part.string == "=":
            statements[-1].append(str(part))
        else:
            statements[-1][-1] += str(part)
    return statements


def keep_punctuation_attached(html: str) -> str:
    """Browsers would start a line with the full stop that follows a formula."""
    formula = r"[(“]?<math>(?:(?!</math>).)*</math>[.,;:?!)”’]*"
    return re.sub(formula, r'<span class="formula">\g<0></span>', html)
