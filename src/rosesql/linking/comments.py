"""Links a word that no name or value explains to what the database's comments say it of."""

from collections import defaultdict

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Catalog, Column
from rosesql.linking.mentions import Loose, Mention, Name

_WEAK = 0.6
# A word that many comments use describes none of them.
_MOST_SUBJECTS = 3
_SHORTEST = 4
# Further on, a comment speaks of other things: "Gross pay. Excludes any bonus."
_OPENING_WORDS = 8


class CommentLinker:
    def __init__(self, catalog: Catalog) -> None:
        self._subjects: dict[str, list[str | Column]] = defaultdict(list)
        for table in catalog.tables:
            described: list[tuple[str | Column, str]] = [(table.name, table.comment)]
            described += ((column, column.comment) for column in table.columns if column.comment)
            for subject, comment in described:
                opening = words(comment.partition(". ")[0])[:_OPENING_WORDS]
                for word in set(map(singular, opening)):
                    self._subjects[word].append(subject)

    def explain(self, loose: Loose) -> Mention:
        """As a guess, which the reply shows."""
        subjects = self._subjects.get(singular("".join(words(loose.text))), [])
        if loose.is_verb or len(loose.text) < _SHORTEST or not 0 < len(subjects) <= _MOST_SUBJECTS:
            return loose
        columns = {subject: _WEAK for subject in subjects if isinstance(subject, Column)}
        tables = {subject: _WEAK for subject in subjects if isinstance(subject, str)}
        return Name(
            loose.start, loose.end, loose.text, {} if columns else tables, columns, guessed=True
        )
