"""Someone who uses the page, and notes whatever the browser objects to."""

from contextlib import contextmanager

from playwright.sync_api import expect

REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    console.error(`${event.violatedDirective} refused ${event.blockedURI}`))"""


class Visitor:
    def __init__(self, page, url, end_server, downloads):
        self.page, self.url, self.end_server, self._downloads = page, url, end_server, downloads
        self.expected_failures = []
        """Chromium logs each failed request. A test that causes one names its status here."""
        self.question = page.get_by_label("Your question")
        self.turns = page.get_by_role("article")
        self.turn = self.turns.last
        self.dialog = page.get_by_role("dialog").last
        self._errors, self._requested = [], []
        page.add_init_script(REPORT_VIOLATIONS)
        page.on("console", lambda said: said.type == "error" and self._errors.append(said.text))
        page.on("pageerror", lambda error: self._errors.append(str(error)))
        page.on("request", lambda request: self._requested.append(request.url))

    def complaints(self):
        def is_expected(error):
            is_request = error.startswith("Failed to load resource")
            return is_request and any(str(cause) in error for cause in self.expected_failures)

        own = (f"{self.url}/", f"blob:{self.url}/")
        foreign = [url for url in self._requested if not url.startswith(own)]
        return [error for error in self._errors if not is_expected(error)] + foreign

    @contextmanager
    def new_turn(self):
        expect(self.question).to_be_editable()
        before = self.turns.count()
        yield
        expect(self.turns).to_have_count(before + 1)

    def send(self, text):
        self.question.fill(text)
        self.question.press("Enter")

    def ask(self, text):
        with self.new_turn():
            self.send(text)

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def choose(self, name):
        self.page.get_by_role("menuitem", name=name).click()

    def pick(self, files):
        """`files` has each one's text or bytes, by its name."""
        expect(self.question).to_be_editable()
        contents = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
        picked = [{"name": n, "mimeType": "text/csv", "buffer": c} for n, c in contents.items()]
        self.page.get_by_label("Files to ask about").set_input_files(picked)

    def use_files(self, shown_as):
        self.press("Use these files")
        expect(self.dialog).to_be_hidden()
        expect(self.page.locator("#source-name")).to_contain_text(shown_as)

    def show(self, tab):
        self.turn.get_by_role("tab", name=tab).click()

    def run_sql(self, sql):
        """Edits the latest turn's SQL."""
        self.show("SQL")
        self.press("Edit", self.turn)
        self.turn.get_by_role("textbox", name="SQL").fill(sql)
        with self.new_turn():
            self.press("Run", self.turn)

    def rows(self, within=None):
        """The text of the cells in `within`, or else in the latest turn's table."""
        if not within:
            self.show("Table")
        table = (within or self.turn).get_by_role("table")
        return table.evaluate(
            "table => [...table.tBodies[0].rows].map(r => [...r.cells].map(c => c.textContent))"
        )

    def marks(self):
        """What a screen reader says of each bar, point or figure."""
        expect(self.turn.locator(".chart:not([aria-busy])")).to_be_visible()
        return self.turn.locator(".mark").evaluate_all("marks => marks.map(m => m.ariaLabel)")

    def pasted(self):
        self.question.press("ControlOrMeta+V")
        expect(self.question).not_to_have_value("")
        return self.question.input_value()

    def download(self, menu, item):
        self.press(menu, self.turn)
        return self.saved_by(lambda: self.choose(item))

    def saved_by(self, action):
        """Watches the folder, because Playwright is not told of such downloads in Firefox."""
        before = set(self._downloads.iterdir())
        action()
        for _ in range(400):
            self.page.wait_for_timeout(50)
            new = list(set(self._downloads.iterdir()) - before)
            is_done = len(new) == 1 and new[0].suffix not in (".part", ".crdownload")
            if is_done and (content := new[0].read_bytes()):
                return content
        raise AssertionError("No file was saved.")
