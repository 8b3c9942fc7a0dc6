"""Draw book/_static/preview.png, the picture on a shared link: python tests/browser/preview.py"""

import shutil

from playwright.sync_api import sync_playwright

import passchoice as pc
from passchoice.paths import PROJECT
from passchoice.plots import widgets

CARD = """<meta charset="utf-8"><style>
body { display: flex; align-items: center; height: 420px; margin: 0; background: #0b4f3c;
  color: white; font: 19px/1.35 sans-serif }
header { flex: 1; padding: 0 28px 0 36px }
h1 { margin: 0; font: bold 50px/1.05 Charter, Georgia, serif }
small { color: #7fe3bf }
.pc-output { width: 410px; margin-right: 20px }
.pc-heading, .pc-controls, figcaption { display: none !important }
.pc-pitch { height: 330px !important }
</style><header><h1>Was that the right pass?</h1>
<p>Judge a footballer's decisions from tracking data, in Python.</p>
<small><b>passchoice</b> · a simulated move</small></header>"""

if __name__ == "__main__":
    sample = pc.open_dataset("sample")
    misses = pc.modelled(pc.load_passes(sample)).query("options == 3 and best_distance > 15")
    (move,) = pc.load_moves(sample, misses.sort_values("ptr", ascending=False), whole=True)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 800, "height": 420}, device_scale_factor=1.5, reduced_motion="reduce"
        )
        page.set_content(CARD + widgets.animate(sample, move, play_on=True).html)
        page.screenshot(path=PROJECT / "book" / "_static" / "preview.png")
