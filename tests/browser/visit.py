"""One page in the browser, and everything that can be wrong with it."""

from functools import cache
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

from axe_playwright_python.sync_playwright import Axe

PHONE, DESKTOP = {"width": 375, "height": 667}, {"width": 1280, "height": 800}

UNDESCRIBED = """() => {
  const all = (selector) => [...document.querySelectorAll(`article :is(${selector})`)];
  const words = (figure) => {
    const caption = figure?.querySelector("figcaption")?.cloneNode(true);
    caption?.querySelector(".pc-source")?.remove();
    return caption?.textContent.trim();
  };
  return [
    ...all("img").filter((image) => !image.alt.trim()).map(() => "an image has no alt text"),
    ...all(".cell_output img, .pc-body")
      .filter((picture) => !words(picture.closest("figure")))
      .map(() => "a figure has no caption"),
  ];
}"""

# What sticks out of the screen, unless it is inside something that scrolls by itself.
TOO_WIDE = """() => {
  const root = document.documentElement;
  const wide = [root, ...document.querySelectorAll("main, article, .cell_output, .pc-body")];
  return wide
    .filter((box) => box.scrollWidth > box.clientWidth + 1 && !box.hasAttribute("tabindex"))
    .map((box) => `${box.localName} scrolls sideways: ${box.innerText.slice(0, 60)}`);
}"""


class Visit:
    def __init__(self, page, site, name):
        self.page, self.site, self.errors = page, site, []
        page.route(lambda url: not url.startswith(site), self._refuse)
        page.on("pageerror", lambda error: self.errors.append(f"script error: {error}"))
        page.on("response", self._check)
        page.goto(site + name)

    def _refuse(self, route):
        self.errors.append(f"request leaves the site: {route.request.url}")
        route.abort()

    def _check(self, response):
        if response.status >= 400 and response.url.startswith(self.site):
            self.errors.append(f"missing file: {response.url.removeprefix(self.site)}")

    def undescribed(self):
        return self.page.evaluate(UNDESCRIBED)

    def too_wide(self):
        return self.page.evaluate(TOO_WIDE)

    def inaccessible(self, only=None):
        """axe-core's serious and critical findings, under all its rules or `only` some."""
        # axe's preloading asks for imported style sheets at the wrong address.
        options = {"resultTypes": ["violations"], "preload": False}
        options |= {"runOnly": only} if only else {}
        violations = Axe().run(self.page, options=options).response["violations"]
        return [
            f"{violation['id']}: {node['html'][:150]} {node['failureSummary']}"
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"][:3]
        ]

    def stat(self, name):
        return self.page.locator(f"[data-stat={name}]").inner_text()


class Anchors(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = {""}, set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.ids.add(attrs.get("id"))
        if tag == "a" and attrs.get("href"):
            self.links.add(attrs["href"])


def broken_links(site, name):
    """A page's links within the site whose file or anchor is not there."""
    anchors, page = cache(Anchors), site / name

    def works(link):
        target = (page.parent / unquote(link.path)).resolve() if link.path else page.resolve()
        if not (target.is_file() and target.is_relative_to(site.resolve())):
            return False
        return not link.fragment or unquote(link.fragment) in anchors(target).ids

    links = [urlsplit(link) for link in sorted(anchors(page).links)]
    return [
        f"broken link: {link.geturl()}" for link in links if not link.scheme and not works(link)
    ]
