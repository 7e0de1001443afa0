"""The HTML report, as Chromium reads it."""

import re
import subprocess
from html.parser import HTMLParser

from loopback import Handler, Server
from scratch import BINARY, GOOD, SITE, Trial, run, write

POLICY = r'<meta http-equiv="Content-Security-Policy"[^>]*>'
FOREIGN = {"script", "img", "link", "iframe", "object", "embed", "svg", "base", "form", "video", "audio"}


class Recorder(Handler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.answer(404, [], b"")


class Dom(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


class Report(Trial):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(Server(Recorder))
        self.server.requests = []
        url = self.server.url
        self.markup = {
            "rule": f"</pre></code><img/src={url}/rule>",
            "crawler": "Bot<img/src=crawler>",
            "comment": f"</style></script><link rel=stylesheet href={url}/comment>",
            "reason": f"`</code><iframe src={url}/reason></iframe>`",
            "folder": '"><img src=folder onerror=alert(1)>',
        }
        rule, crawler, comment, reason, folder = self.markup.values()
        self.site = self.scratch / "sites"
        robots = f"{GOOD}Disallow: /a{rule} # {comment}\n\nUser-agent: {crawler}\nDisallow: /\n"
        expectations = f"expect:\n  - crawlers: Googlebot\n    must-allow: [/a*]\n    reason: '{reason}'\n"
        write(self.site, {f"{folder}/robots.txt": robots, f"{folder}/robotslint.yaml": expectations})
        write(self.site, {f"plain/{name}": text for name, text in SITE.items()})

    def open(self, page):
        """The DOM once the page has loaded."""
        write(self.scratch, {"page.html": page})
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-proxy-server"]
        flags += [f"--user-data-dir={self.scratch / 'profile'}", "--dump-dom"]
        command = ["chromium", *flags, (self.scratch / "page.html").as_uri()]
        return Dom(subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout)

    def report(self, *arguments):
        run(BINARY, "check", *arguments, "--report=html=../report.html", cwd=self.site, exits=1)
        return (self.scratch / "report.html").read_text()

    def test_it_loads_nothing_and_text_stays_text(self):
        pages = {
            "one site, changed": self.report(self.markup["folder"], "--against=plain/robots.txt"),
            "several sites": self.report(),
        }
        self.assertIn("Of 2 sites", pages["several sites"])
        text = ""
        for name, page in pages.items():
            with self.subTest(name):
                # Without its policy, so that the escaping alone must hold.
                bare, policies = re.subn(POLICY, "", page)
                self.assertEqual(policies, 1)
                dom = self.open(bare)
                self.assertEqual(dom.tags & FOREIGN, set())
                for attribute, value in dom.attributes:
                    self.assertFalse(attribute.startswith(("on", "src")), attribute)
                    self.assertTrue(attribute != "href" or value.startswith("#"), value)
                text += dom.text
                self.assertNotRegex(page, r"url\(|@import")
                self.assertEqual(self.server.requests, [])
        for markup in self.markup.values():
            self.assertTrue(markup.strip("`") in text, markup)

    def test_the_server_sees_markup_that_slips_through_unless_the_policy_stops_it(self):
        spoilt = self.report().replace("<main>", f"<main><img src={self.server.url}/slipped>")
        self.open(spoilt)
        self.assertEqual(self.server.requests, [])
        self.open(re.sub(POLICY, "", spoilt))
        self.assertEqual(self.server.requests, ["/slipped"])
