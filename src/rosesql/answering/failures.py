"""A turn that fails is a reply too."""

from collections.abc import Callable

from rosesql.errors import InexpressibleError, QueryError, RefusedError, RoseSQLError, StateError
from rosesql.reply import Reply


def reply_of(work: Callable[[], Reply], is_a_question: bool) -> Reply:
    try:
        return work()
    except InexpressibleError as error:
        return Reply("unanswerable", str(error))
    except (StateError, QueryError) as error:
        advice = "I found no query that runs, so please rephrase. " if is_a_question else ""
        return Reply("error", f"{advice}{error}")
    except RoseSQLError as error:
        is_refusal = isinstance(error, RefusedError) and not is_a_question
        return Reply("refused" if is_refusal else "error", str(error))
