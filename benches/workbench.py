#!/usr/bin/env python3
"""Times target/workbench/index.html in Chromium, opened from disk. It needs Playwright, and `chromium` on the path.

Each time is taken inside the page, up to the frame that shows the figures. Every opening is in a new browser context.
"""

import gzip
import shutil
import statistics
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright
from speed import HERE, ROOT, row

PAGE = ROOT / "target/workbench/index.html"
# Each shipped scenario, and the param whose slider moves.
HEADLINES = {"healing_triage": "resistance", "fireball_penalties": "skill", "control_duel": "attacker_resistance"}
OPENINGS = 5
MOVES = 24
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

# `until(selector)` gives the time of the first frame after the page has it.
WATCH = """
window.until = (selector, other) => new Promise((done) => {
  const look = () => {
    const found = document.querySelector(selector);
    if (!found || found === other) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now())));
  };
  const watcher = new MutationObserver(look);
  watcher.observe(document, { subtree: true, childList: true, attributes: true });
  look();
});
window.firstChart = until(".plot svg");
"""
# It goes to and fro over the slider's lower values, and waits for each new figure.
DRAG = """async ([name, moves]) => {
  const slider = document.querySelector(`[data-param="${name}"] [type=range]`);
  const times = [];
  for (let move = 0; move < moves; move++) {
    const revision = document.querySelector("#status").dataset.revision;
    if (move % 8 < 4) slider.stepDown();
    else slider.stepUp();
    const began = performance.now();
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    times.push((await until(`#status[data-revision]:not([data-revision="${revision}"])`)) - began);
  }
  return times;
}"""
FRAMES = """() => {
  window.gaps = [];
  let last = performance.now();
  const frame = () => { gaps.push(-last + (last = performance.now())); requestAnimationFrame(frame); };
  requestAnimationFrame(frame);
}"""


def opened(browser: Browser, fragment: str = "") -> Page:
    page = browser.new_page(viewport={"width": 1360, "height": 860})
    page.add_init_script(WATCH)
    page.goto(PAGE.as_uri() + fragment)
    return page


def finished(page: Page) -> float:
    return float(page.evaluate("until('#status[data-state=done]')"))


def first_chart(browser: Browser) -> float:
    with opened(browser) as page:
        return float(page.evaluate("firstChart"))


def headline(browser: Browser, name: str, param: str) -> None:
    with opened(browser, f"#example={name}") as page:
        done = finished(page)
        times = page.evaluate(DRAG, [param, MOVES])
    row([name, f"{statistics.median(times):.0f}", f"{max(times):.0f}", f"{done / 1000:.1f}"])


def real_size(browser: Browser, scenario: Path) -> None:
    with opened(browser) as page:
        finished(page)
        page.evaluate("""() => {
          const title = document.querySelector("h1");
          window.rough = until(".paper h1", title);
          addEventListener("change", () => (window.began = performance.now()), { capture: true });
        }""")
        page.click("#open")
        with page.expect_file_chooser() as chooser:
            page.get_by_text("Files from this computer").click()
        chooser.value.set_files([scenario, *scenario.parent.glob("*.csv")])
        began, rough = page.evaluate("async () => [await rough, began].reverse()")
        done, method = finished(page), page.inner_text("#method")
        page.click(".cm-content")
        page.keyboard.press("Control+End")
        page.evaluate(FRAMES)
        page.keyboard.type("\nlet spare = max(d20, d20) + 3\nrecord spare_roll = spare >= 15\n" * 2, delay=90)
        longest = max(page.evaluate("gaps"))
    row([scenario.stem, f"{rough - began:.0f}", f"{(done - began) / 1000:.1f}", method, f"{longest:.0f}"])


def main() -> None:
    print(f"{len(gzip.compress(PAGE.read_bytes())) / 1e6:.2f} MB compressed, {PAGE.stat().st_size / 1e6:.2f} MB on disk")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        times = [first_chart(browser) for _ in range(OPENINGS)]
        print(f"First chart: {statistics.median(times):.0f} ms, and at worst {max(times):.0f}\n")
        row(["scenario", "a move, median ms", "at worst", "all studies from opening, s"])
        row(["---"] * 4)
        for name, param in HEADLINES.items():
            headline(browser, name, param)
        print()
        row(["scenario", "first figures, ms", "finished, s", "with", "longest frame while typing, ms"])
        row(["---"] * 5)
        for scenario in sorted((HERE / "real").glob("*.odds")):
            real_size(browser, scenario)


if __name__ == "__main__":
    main()
