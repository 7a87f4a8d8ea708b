"""A model that gives prepared replies, and remembers what it was asked."""


class ScriptedModel:
    """Each reply is text, or an exception to raise. Asking past the last reply fails the test."""

    def __init__(self, *replies, name="smollm-scripted", takes_grammar=True):
        self.name = name
        self.takes_grammar = takes_grammar
        self.replies = list(replies)
        self.requests = []

    def complete(self, request):
        self.requests.append(request)
        assert self.replies, f"the model was not expected to be asked: {request.messages[-1]}"
        reply = self.replies.pop(0)
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def close(self):
        pass
