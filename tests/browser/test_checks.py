"""The checks that the site must pass can fail."""

from browser.visit import broken_links

BAD_PAGE = """<!doctype html><html lang="en"><title>Bad</title><article>
<p style="width: 600px; color: #ccc">Wide and faint</p>
<a href="gone.html">a</a> <a href="#nowhere">b</a> <a id="here" href="#here">c</a>
<div class="cell_output"><img src="../outside.png"></div>
<script src="gone.js"></script><script>throw new Error("oops")</script></article>"""


def test_a_bad_page_fails_every_check(visit, tmp_path):
    (tmp_path / "bad.html").write_text(BAD_PAGE)
    bad = visit(tmp_path, "bad.html")
    assert {error.split(":")[0] for error in bad.errors} == {
        "request leaves the site",
        "missing file",
        "script error",
    }
    assert bad.too_wide()
    assert bad.undescribed() == ["an image has no alt text", "a figure has no caption"]
    assert {"color-contrast", "image-alt"} <= {found.split(":")[0] for found in bad.inaccessible()}
    assert broken_links(tmp_path, "bad.html") == ["broken link: #nowhere", "broken link: gone.html"]
