"""The errors that rosesql raises. Each message is one line that says what to do."""


class RoseSQLError(Exception):
    """Base of every error that rosesql raises on purpose."""


class InputError(RoseSQLError):
    """A question, a file or an option cannot be used as given."""


class NotFoundError(InputError):
    """There is no such conversation or turn."""


class StateError(RoseSQLError):
    """SQL or JSON cannot be turned into a role state."""


class UnknownNameError(StateError):
    """SQL names a table or a column that the catalog does not list."""


class InexpressibleError(StateError):
    """The database's own language cannot say exactly what a state asks for."""


class SourceError(RoseSQLError):
    """The database cannot be opened or read."""


class QueryError(SourceError):
    """The database is fine, but it rejected this query."""


class DeadlineError(SourceError):
    """A query ran past its deadline."""


class CancelledError(RoseSQLError):
    """The user stopped a query or a turn."""


class RefusedError(RoseSQLError):
    """A statement would do something other than read."""


class ModelError(RoseSQLError):
    """The language model cannot be fetched, loaded or reached."""


class UnfinishedError(ModelError):
    """The model reached its token limit before it finished."""
