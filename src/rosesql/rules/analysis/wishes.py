"""What one question says about an analysis. Whatever it leaves empty, the last answer supplies."""

from dataclasses import dataclass, field

from rosesql.rules.analysis.frame import By, Dimension
from rosesql.state.query import Expression


@dataclass
class Wishes:
    figures: list[Expression] = field(default_factory=list)
    dimensions: list[Dimension] = field(default_factory=list)
    ranked: Dimension | None = None
    """What a ranking picks. Any other dimension is then a group to rank within."""
    ranks: bool = False
    descending: bool | None = None
    sort_by: Expression | By = By.FIGURE
    limit: int | None = None
    offset: int | None = None
    lists_groups: bool = False
    """Whether a sort or a bound on the figure shows that the first noun is a group."""
    within_earlier: bool = False
    """ "The best in each", of the groups before."""
    replaced: list[Expression] = field(default_factory=list)
    """The columns after "instead of". A table is a field with no column."""
