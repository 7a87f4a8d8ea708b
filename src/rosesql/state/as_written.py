"""Keeps what sqlglot would respell into something that SQLite computes differently."""

from sqlglot import Token, TokenType, exp

# sqlglot writes mod(a, b) as a % b, which drops fractions first, and log2(a) as log(2, a).
_KEPT_FUNCTIONS = frozenset({"MOD", "LOG2", "LOG10"})


def note_spellings(tokens: list[Token], sql: str) -> None:
    """The notes are comments, because the parser hands those on to the call that they follow."""
    for token in tokens:
        token.comments = []
    for name, closing in _calls(tokens):
        function = tokens[name].text.upper()
        if function in _KEPT_FUNCTIONS:
            tokens[closing].comments = [exp.SQLGLOT_ANONYMOUS]
        elif function == "CAST":
            ends = [t.end for t in tokens[name:closing] if t.token_type is TokenType.ALIAS]
            tokens[closing].comments = [sql[e + 1 : tokens[closing - 1].end + 1] for e in ends[-1:]]


def restore_cast_types(tree: exp.Expr) -> None:
    """SQLite goes by a type's spelling: NUMERIC is not REAL there, and STRING is not TEXT."""
    for cast in list(tree.find_all(exp.Cast)):
        # An alias takes over the comments of the expression that it names.
        holder = cast.parent if isinstance(cast.parent, exp.Alias) and not cast.comments else cast
        for spelling in holder.pop_comments():
            cast.set("to", exp.DataType(this=exp.DType.USERDEFINED, kind=spelling.strip().upper()))


def _calls(tokens: list[Token]) -> list[tuple[int, int]]:
    """The index of the token before each opening parenthesis, and that of the closing one."""
    opened, calls = [], []
    for index, token in enumerate(tokens):
        if token.token_type is TokenType.L_PAREN:
            opened.append(index)
        elif token.token_type is TokenType.R_PAREN and opened and (start := opened.pop()):
            calls.append((start - 1, index))
    return calls
