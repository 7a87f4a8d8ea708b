"""Reads a figure that a question spells out: "quantity times price", "clicks / views"."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from rosesql.catalog.schema import Column, Part
from rosesql.indexing import Knowledge
from rosesql.linking.lexicon import ARITHMETIC, SYNONYMS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Mention, Name, Number, Term
from rosesql.rules.evidence.choices import count_of, field
from rosesql.rules.evidence.reading import has_word
from rosesql.state.query import Aggregate, Expression, Formula, Ratio, Value
from rosesql.state.tree import aggregates

_PASSED_OVER = frozenset(
    "the its their s of a each line lines item total sum number count distinct different".split()
)
_SYMBOL = re.compile(r"[*×/+()]|(?<=\s)-|-(?=\s)")
_SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_MOST_OPERANDS = 8
_MOST_READINGS = 256


@dataclass(frozen=True)
class Calculation:
    start: int
    end: int
    figure: Expression


@dataclass(frozen=True)
class _Token:
    text: str
    """A sign, a bracket, or v for an operand."""
    index: int
    mention: Mention | None = None


def find_calculations(
    links: Links, knowledge: Knowledge, alone_from: int = -1
) -> list[Calculation]:
    """A single operand counts only at or just after the word `alone_from`."""
    found = []
    for run in _runs(links):
        run = _trimmed(run)
        operands = [token.mention for token in run if token.mention]
        is_alone = len(operands) == 1 and 0 <= alone_from <= operands[0].start <= alone_from + 4
        is_figures = not all(isinstance(mention, Number) for mention in operands)
        is_whole = is_figures and (is_alone or 1 < len(operands) <= _MOST_OPERANDS)
        if is_whole and (figure := _figure(run, operands, links, knowledge)):
            found.append(Calculation(operands[0].start, operands[-1].end, figure))
    return found


def _runs(links: Links) -> Iterator[list[_Token]]:
    """Stretches in which operands and signs take turns."""
    question, run, index = links.question, list[_Token](), 0
    while index < len(question.words):
        word, length = question.words[index], 1
        gap = (
            word.gap.replace("-", " - ")
            if run and isinstance(run[-1].mention, Number)
            else word.gap
        )
        tokens = [_Token(sign.replace("×", "*"), index) for sign in _SYMBOL.findall(gap)]
        mention = next(iter(links.within(index, index + 1)), None)
        phrase = next(
            (p for n in (2, 1) if (p := question.folded(index, index + n)) in ARITHMETIC), ""
        )
        if phrase and not (phrase in ("over", "less") and _is_a_bound(index, links)):
            length = phrase.count(" ") + 1
            tokens.append(_Token(ARITHMETIC[phrase], index))
            tokens += [_Token(",", index)] if "," in word.gap else []
        elif word.folded == "one" and question.folded(index + 1) == "minus":
            tokens.append(_Token("v", index, Number(index, index + 1, "one", 1)))
        elif mention and _is_operand(mention, links):
            tokens.append(_Token("v", index, mention))
            length = mention.end - index
        elif word.folded not in _PASSED_OVER and not (isinstance(mention, Name) and mention.tables):
            tokens.append(_Token("", index))
        for token in [_Token("", index), *tokens] if word.opens_sentence else tokens:
            after_operand = bool(run) and run[-1].text in "v)"
            if not token.text or (after_operand and token.text in "v("):
                yield run
                run = []
            run += [token] if token.text else []
        index += length
    yield run


def _is_a_bound(index: int, links: Links) -> bool:
    """ "Over 100" and "less than" compare."""
    following = links.within(index + 1, index + 2)
    return links.question.folded(index + 1) == "than" or any(
        isinstance(m, Number) for m in following
    )


def _is_operand(mention: Mention, links: Links) -> bool:
    if isinstance(mention, Name) and mention.tables and not _measures(mention):
        sign = links.question.folded(mention.start - 3, mention.start)
        is_counted = bool(links.cue_before(mention, "count")) or "divided by" in sign
        is_counted = is_counted or "/" in links.question.words[mention.start].gap
        return is_counted and mention.is_plural
    is_metric = isinstance(mention, Term) and mention.means("money")
    return is_metric or isinstance(mention, Number) or bool(_measures(mention))


def _measures(mention: Mention) -> list[Column]:
    if not isinstance(mention, Name):
        return []
    scores = {c: s for c, s in mention.columns.items() if c.part is Part.MEASURE}
    return sorted(
        (c for c in scores if scores[c] >= mention.score - 0.15), key=lambda c: -scores[c]
    )


def _trimmed(run: list[_Token]) -> list[_Token]:
    places = [at for at, token in enumerate(run) if token.mention]
    return run[places[0] : places[-1] + 1] if places else []


def _figure(
    run: list[_Token], operands: list[Mention], links: Links, knowledge: Knowledge
) -> Expression | None:
    values = _operands(operands, links, knowledge)
    numbers = iter(range(len(operands)))
    parts = [f"v{next(numbers)}" if token.mention else token.text for token in run]
    text = _bracketed(" ".join(parts), operands)
    try:
        return _summed(_expression(ast.parse(text, mode="eval").body, values))
    except (SyntaxError, LookupError):
        return None


def _bracketed(text: str, operands: list[Mention]) -> str:
    """Speech has no brackets, so they are put where the sense needs them."""
    while "," in text:
        before, _, after = text.partition(" , ")
        text = f"({before[:-1]}) {before[-1]} {after}" if after else before.replace(",", "")
    for number, mention in enumerate(operands):
        if isinstance(mention, Number) and mention.value == 1:
            text = re.sub(rf"(?<=\* )(v{number} [-+] v\d)", r"(\1)", text)
        elif any(has_word(column, SYNONYMS["quantity"]) for column in _measures(mention)[:1]):
            text = re.sub(rf"^(v\d - v\d)(?= \* v{number}$)", r"(\1)", text)
    depths = [0]
    for character in text:
        depths.append(depths[-1] + (character == "(") - (character == ")"))
    return "(" * -min(depths) + text + ")" * (depths[-1] - min(depths))


def _operands(mentions: list[Mention], links: Links, knowledge: Knowledge) -> list[Expression]:
    """Of the columns that the words may name, those that lie closest together."""
    named = {table for name in links.all(Name) if name.score == 1 for table in name.tables}
    candidates = [_measures(mention) for mention in mentions]
    named_as = [m.columns for m in mentions if isinstance(m, Name) and _measures(m)]

    def spread(columns: tuple[Column, ...]) -> float:
        distances = (knowledge.graph.distance(columns[0].table, c.table) for c in columns)
        apart = sum(9 if distance is None else distance for distance in distances)
        fit = sum(scores[column] for scores, column in zip(named_as, columns, strict=True))
        repeats = len({*columns}) < len({m.text.lower() for m in mentions if _measures(m)})
        return (
            9 * repeats + apart - 12 * fit - 0.1 * sum(column.table in named for column in columns)
        )

    readings = islice(product(*filter(None, candidates)), _MOST_READINGS)
    columns = iter(min(readings, key=spread) if any(candidates) else ())
    values: list[Expression] = []
    for mention, measures in zip(mentions, candidates, strict=True):
        if isinstance(mention, Number):
            values.append(Value(abs(mention.value)))
        elif isinstance(mention, Term):
            values.append(mention.expression)
        else:
            table = mention.table if isinstance(mention, Name) else None
            values.append(field(next(columns)) if measures else count_of(table or ""))
    return values


def _expression(node: ast.expr, values: list[Expression], on_top: bool = True) -> Expression:
    """A quotient on top divides totals. Anything else is worked out for each row."""
    if isinstance(node, ast.Name):
        return values[int(node.id[1:])]
    if not isinstance(node, ast.BinOp):
        raise SyntaxError
    sign = _SIGNS[type(node.op)]
    is_scaled = isinstance(node.right, ast.Name) and isinstance(
        _expression(node.right, values), Value
    )
    left = _expression(node.left, values, on_top and is_scaled)
    right = _expression(node.right, values, False)
    if aggregates((left, right)) or (sign == "/" and on_top and not is_scaled):
        left, right = _summed(left), _summed(right)
    return Ratio(left, right) if sign == "/" else Formula(f"_1 {sign} _2", (left, right), "sqlite")


def _summed(value: Expression) -> Expression:
    return value if aggregates(value) or isinstance(value, Value) else Aggregate("sum", value)
