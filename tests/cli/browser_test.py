"""Opens each kind of report in headless Chromium."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
import unittest

from program import ProgramTest, sets

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")

# For each figure: its size, its texts and marks of data that take up room, and the texts that stick out.
FIGURES = """[...document.querySelectorAll('figure svg')].map(svg => {
  const shown = query => [...svg.querySelectorAll(query)].filter(part => {
    const box = part.getBoundingClientRect();
    return box.width + box.height > 0;
  }).length;
  const box = svg.getBoundingClientRect();
  const clipped = [...svg.querySelectorAll('text')].filter(text => {
    const own = text.getBoundingClientRect();
    return own.width > 0 && Math.max(box.left - own.left, own.right - box.right, box.top - own.top,
                                     own.bottom - box.bottom) > 1;
  }).map(text => text.textContent.trim());
  return {width: box.width, height: box.height, texts: shown('text'), clipped,
          marks: shown('[id*=gnuplot_plot] :is(path, use, polygon, image)')};
})"""


class Browser:
    """Speaks the DevTools protocol over Chromium's pipes, which are its descriptors 3 and 4."""

    def __init__(self, profile):
        their_in, self.commands = os.pipe()
        self.answers, their_out = os.pipe()

        def renumber():
            for number, end in enumerate(
                [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (their_in, their_out)], 3
            ):
                os.dup2(end, number)

        self.process = subprocess.Popen(
            [
                CHROMIUM,
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--remote-debugging-pipe",
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                f"--user-data-dir={profile}",
            ],
            preexec_fn=renumber,
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(their_in)
        os.close(their_out)
        self.pending, self.messages, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Network.enable")
        # The page's own policy must not hide a request that it tries to make.
        self.call("Page.setBypassCSP", enabled=True)

    def wait_for(self, key, value):
        while not (found := [message for message in self.messages if message.get(key) == value]):
            chunk = os.read(self.answers, 1 << 20)
            if not chunk:
                raise RuntimeError("Chromium has stopped")
            *whole, self.pending = (self.pending + chunk).split(b"\0")
            self.messages += map(json.loads, whole)
        return found[0]

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        return self.wait_for("id", self.calls)["result"]

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]

    def open(self, page):
        """Returns the addresses that were asked for."""
        self.messages = []
        self.call("Page.navigate", url=page.as_uri())
        while self.evaluate("location.protocol + document.readyState") != "file:complete":
            pass
        requests = [each for each in self.messages if each.get("method") == "Network.requestWillBeSent"]
        return [each["params"]["request"]["url"] for each in requests]

    def close(self):
        self.session = {}
        os.write(self.commands, b'{"id": 0, "method": "Browser.close"}\0')
        self.process.wait()
        os.close(self.commands)
        os.close(self.answers)


class InBrowser(ProgramTest):
    def test_every_figure_is_drawn_and_nothing_is_fetched(self):
        networks = sets('ranging.estimators=["clean", "cmlp"]', "network.max_training_rows=60")
        self.call("run", "tiny.toml", "-o", "study", *networks)
        self.call("report", "study", "-o", "compared")
        self.call(
            "fit",
            "study/errors.csv",
            "--column",
            "error_mm",
            "--group",
            "estimator",
            "--dependent",
            "-o",
            "fit",
        )
        browser = Browser(self.dir / "profile")
        self.addCleanup(browser.close)
        for name, expected in [("study", 27), ("compared", 9), ("fit", 5)]:
            with self.subTest(name):
                page = self.dir / name / "report.html"
                requests = [url for url in browser.open(page) if not url.startswith("data:")]
                self.assertEqual(requests, [page.as_uri()])
                browser.evaluate("[...document.querySelectorAll('details')].map(fold => fold.open = true)")
                figures = browser.evaluate(FIGURES)
                self.assertEqual(len(figures), expected)
                self.assertEqual(len(list(page.parent.glob("figures/*.pdf"))), expected)
                for figure in figures:
                    self.assertGreater(min(figure["width"], figure["height"]), 150)
                    self.assertGreaterEqual(figure["texts"], 6)  # Two labels, and two ticks on each axis.
                    self.assertGreater(figure["marks"], 0)
                    self.assertEqual(figure["clipped"], [])


if __name__ == "__main__":
    if not CHROMIUM:
        print("skipped: chromium is not installed")
        sys.exit(77)
    unittest.main()
