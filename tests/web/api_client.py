"""Talks to the API as a script would."""

import json
from contextlib import contextmanager

import httpx

ANN = "ann-" + "a" * 28
BOB = "bob-" + "b" * 28
SALES = b"region,amount\nNorthmarch,10\nSouthfell,32\nNorthmarch,5\n"


class Api(httpx.Client):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=f"{url}/api/v1", headers=headers, timeout=60, trust_env=False)
        self.url = url

    def ok(self, method, path, body=None):
        response = self.request(method, path, json=body)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def start(self, source="main"):
        """The new conversation's path."""
        return "/conversations/" + self.ok("POST", "/conversations", {"source": source})["id"]

    def act(self, chat, **action):
        return self.ok("POST", f"{chat}/turns", action)

    def ask(self, chat, text):
        return self.act(chat, type="ask", text=text)

    def upload(self, name="sales.csv", content=SALES, **reading):
        return self.post("/sources", params={"name": name, **reading}, content=content)

    def save_report(self, name, chat, turn=0, **more):
        body = {"name": name, "conversation": chat.rpartition("/")[2], "turn": turn, **more}
        return self.post("/reports", json=body)

    @contextmanager
    def streaming(self, chat, **action):
        """Once inside, the turn has its place in the queue. Gives its events as pairs."""
        accept = {"Accept": "text/event-stream"}
        with self.stream("POST", f"{chat}/turns", json=action, headers=accept) as response:
            assert response.status_code == 200
            yield _events(response.iter_lines())


def _events(lines):
    for line in lines:
        if line.startswith("event: "):
            yield line.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))


def holds(model, data):
    """The reply has the documented fields, and no other."""
    assert data.keys() == model.model_fields.keys()
    return model.model_validate(data, extra="forbid")


def last(events):
    return list(events)[-1]


def refusal(response):
    """The status and the sentence, which is all that an error holds."""
    (sentence,) = response.json().values()
    assert response.json() == {"error": sentence}
    return response.status_code, sentence
