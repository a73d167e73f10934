"""Chromium on the studio of a running server."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from support.program import ROOT, TOKEN

AXE = ROOT / "web/node_modules/axe-core/axe.min.js"

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium")


class Studio:
    """One browser window. `faults` gathers errors, breaches of the page's policy, and requests to other origins."""

    def __init__(self, browser, url, **options):
        self.url = str(url).rstrip("/")
        self.context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
        self.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page = page = self.context.new_page()
        self.faults = []
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", lambda request: self.url in request.url or self.faults.append(request.url))
        page.on("console", self.hear)
        self.editor = page.get_by_role("textbox", name="SQL editor")
        self.answer = page.get_by_role("region", name="Answer")
        self.timeline = page.get_by_role("region", name="Timeline")
        self.results = page.get_by_role("region", name="Results")
        self.cells = self.results.get_by_role("gridcell")
        self.dialog = page.get_by_role("dialog")

    def hear(self, message):
        # The browser also logs each refusal by the API.
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.faults.append(message.text)

    def sign_in(self):
        self.page.goto(self.url)
        self.page.get_by_label("Token").fill(TOKEN)
        self.click("Sign in")
        expect(self.page.get_by_role("navigation")).to_be_visible()
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, *names):
        for name in names:
            self.button(name).click()

    def visit(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def write(self, sql):
        self.editor.press("Control+a")
        self.page.keyboard.insert_text(sql)

    def run(self, sql, button="Run all"):
        self.write(sql)
        self.click(button)

    def ask(self, question):
        self.page.get_by_role("textbox", name="Question").fill(question)
        self.click("Ask")

    def sort_by(self, column):
        self.results.get_by_title(f"Sort by {column}", exact=True).click()

    def bytes_loaded(self):
        """Of the studio's own files, as they crossed the wire."""
        return self.page.evaluate(
            """document.fonts.ready.then(() => performance.getEntries()
                .filter((entry) => entry.transferSize && !entry.name.includes("/api/"))
                .reduce((sum, entry) => sum + entry.transferSize, 0))"""
        )

    def serious_violations(self):
        self.page.evaluate(AXE.read_text())
        found = self.page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        return [(each["id"], each["nodes"][0]["html"][:200], each["nodes"][0]["failureSummary"]) for each in serious]
