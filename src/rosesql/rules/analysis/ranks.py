"""How a question sorts its groups, and how many it keeps."""

from dataclasses import replace

from rosesql.catalog.names import words
from rosesql.linking.lexicon import ORDINALS, SETBACKS
from rosesql.linking.mentions import Name
from rosesql.rules.analysis.frame import By, Frame
from rosesql.rules.analysis.groups import is_ranked, ranking_cues
from rosesql.rules.analysis.phrases import Phrase
from rosesql.rules.analysis.wishes import Wishes
from rosesql.rules.evidence.choices import field
from rosesql.rules.evidence.reading import Reading
from rosesql.state.query import Aggregate, Comparison, Field, Formula, Value
from rosesql.state.tree import find

_SORTING = ("sort", "ascending", "descending", "alphabetical")


def read_order(reading: Reading, wishes: Wishes, earlier: Frame) -> None:
    links, cues = reading.links, ranking_cues(reading)
    sorts = reading.free_cues(*_SORTING)
    firsts = [
        c
        for c in cues
        if links.question.folded(c.end) == "first" or links.question.folded(c.end + 1) == "first"
    ]
    wishes.limit = reading.limit
    if not (cues or sorts):
        return
    cue = (firsts or cues or sorts)[0]
    is_a_range = len(cues) == 2 and links.words_between(*cues) == ["to"]
    wishes.ranks = len(cues) > len(firsts) and not is_a_range
    is_low = cue.means("low", "ascending") or any(not scale.high for scale in cue.scales[:1])
    is_a_duration = any("JULIANDAY" in f.template for f in find(Formula, earlier.figures))
    if is_a_duration and cue.noun in ("slowest", "fastest", "quickest"):
        is_low = cue.noun != "slowest"
    if cue.noun in ("best", "worst") and not wishes.figures and _is_of_a_setback(earlier):
        is_low = not is_low
    wishes.descending = bool(links.cues("descending")) or not (
        is_low or links.cues("ascending", "alphabetical")
    )
    if links.cues("change", "fall", "earlier"):
        is_relative = links.cues("share") or "rate" in links.question.text or cue.noun == "fastest"
        wishes.sort_by = By.PERCENT_CHANGE if is_relative else By.CHANGE
        wishes.descending = (wishes.descending or cue.noun == "fastest") != bool(links.cues("fall"))
    elif sorts and not cues and wishes.dimensions and not wishes.figures:
        wishes.sort_by, wishes.descending = (
            wishes.dimensions[0].shown[0],
            bool(links.cues("descending")),
        )
    if wishes.ranks:
        names = [
            m for m in links.mentions if isinstance(m, Name | Phrase) and is_ranked(reading, m)
        ]
        is_several = any(m.is_plural for m in names[:1]) and cue.noun in (
            "top",
            "best",
            "worst",
            "bottom",
        )
        wishes.limit = wishes.limit or (None if is_several else 1)
        wishes.within_earlier = bool(reading.free_cues("each"))
    if ordinal := links.cue_before(cue, "ordinal"):
        wishes.offset = ORDINALS[ordinal.text.lower()] - 1
    reading.use(*cues, *sorts, ordinal, *links.cues("first"))


def _is_of_a_setback(frame: Frame) -> bool:
    """The worst rate of late deliveries is the highest."""
    tests = [c for c in find(Comparison, frame.part) if c.operator in ("=", "in")]
    said = [f.column for f in find(Field, tests)] + [str(v.value) for v in find(Value, tests)]
    is_denied = any(v.value in (0, "N", "no") for v in find(Value, tests))
    return not is_denied and any(SETBACKS.intersection(words(each)) for each in said)


def read_degree(reading: Reading, wishes: Wishes, has_figure: bool) -> None:
    """ "The longest film in each category" ranks by a column that no word names."""
    for cue in (c for c in ranking_cues(reading) if c.scales and not wishes.figures):
        scales = [replace(scale, part=None) for scale in cue.scales] if has_figure else cue.scales
        for column, high in reading.measured_by(scales)[:1]:
            if has_figure and (not reading.links.cues("each") or cue.scales[0].part):
                return
            wishes.figures.append(Aggregate("max" if high else "min", field(column)))
