"""Opens generated reports in Chromium."""

import csv
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from made import QUIET_CHROMIUM, ROOT, reports, tool, watching
from playwright.sync_api import expect, sync_playwright

DESK, PHONE = 1280, 360


class ChromiumTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.report, cls.concluded = reports(cls.folder)
        chromium = tool("CHROMIUM", "chromium", "chromium-browser")
        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)
        cls.addClassCleanup(cls.browser.close)

    def open(self, path, width=DESK, **options):
        """The page, which must log no error and ask for no file but a page."""
        page = self.browser.new_page(viewport={"width": width, "height": 800}, **options)
        self.addCleanup(page.close)
        faults = []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        self.addCleanup(lambda: self.assertEqual(faults, []))
        page.goto(path.as_uri())
        return page

    def test_the_switch_works_with_and_without_scripts(self):
        for scripts in (True, False):
            section = self.open(self.report, java_script_enabled=scripts).locator("#roll")
            for view, measure in (("At least", "this or more"), ("At most", "this or less"), ("Exactly", "average 7")):
                section.locator("label", has_text=view).click()
                expect(section.locator("svg:visible")).to_have_count(1)
                expect(section.locator("svg:visible")).to_contain_text(measure)

    def test_pointing_at_a_bar_gives_its_chance(self):
        for width in (DESK, PHONE):
            section = self.open(self.report, width).locator("#roll")
            seven = section.locator("svg:visible rect[fill='#0072B2']").nth(5)
            seven.hover()
            expect(section.locator(".tip")).to_have_text("7 Chance: 16.6667%")
            section.locator("label", has_text="At least").click()
            seven.hover()
            expect(section.locator(".tip")).to_contain_text("58.3333%")

    def test_pointing_at_a_heat_map_gives_the_cell(self):
        section = self.open(self.report).locator("#hits_by_bonus_and_armor")
        section.get_by_text("Heat map").first.click()
        # Only with no bonus against armor 10 is it 6 in 36.
        section.locator("svg:visible text", has_text="17%").first.hover()
        expect(section.locator(".tip")).to_have_text("bonus = 0, armor = 10 16.6667%")

    def test_a_table_downloads_from_a_page_that_stands_alone(self):
        alone = Path(shutil.copy(self.report, self.folder / "alone.html"))
        page = self.open(alone)
        expect(page.locator("a[href]:visible:not([href^='#'], [href^='data:'])")).to_have_count(0)
        with page.expect_download() as download:
            page.locator("#loot .download").click()
        with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
            rows = {row["value"]: float(row["probability"]) for row in csv.DictReader(file)}
        self.assertEqual((rows["épée"], rows["'=1+1"]), (0.25, 0.25))

    def test_the_designers_text_stays_text(self):
        page = self.open(self.report)
        expect(page.locator("h1")).to_have_text("<b>Loot</b> </script>")
        expect(page.locator(".lede em")).to_have_text("emphasis")
        expect(page.locator("img, .story i")).to_have_count(0)
        expect(page.locator("#loot svg:visible")).to_contain_text("</script><b>")

    def test_printing_shows_the_folded_tables(self):
        page = self.open(self.report)
        table = page.locator("#roll details table")
        self.assertFalse(table.evaluate("table => table.checkVisibility()"))
        page.emulate_media(media="print")
        self.assertTrue(table.evaluate("table => table.checkVisibility()"))

    def test_the_index_leads_to_the_report(self):
        page = self.open(self.folder / "reports" / "index.html")
        page.get_by_role("link", name="Loot").click()
        expect(page.locator("h1")).to_contain_text("Loot")
        page.get_by_role("link", name="All reports").click()
        expect(page.locator("h1")).to_have_text("Reports")

    def test_no_report_is_wider_than_the_screen_or_cuts_a_label_off(self):
        cut_off = """() => [...document.querySelectorAll("svg text")].filter(text => {
            const [inner, outer] = [text, text.ownerSVGElement].map(node => node.getBoundingClientRect());
            return inner.left < outer.left - 1 || inner.right > outer.right + 1;
        }).map(text => text.textContent)"""
        for report in [self.report, self.concluded, *sorted((ROOT / "reports").glob("*/report.html"))]:
            for width in (DESK, PHONE):
                with self.subTest(report=report.parent.name, width=width):
                    page = self.open(report, width)
                    self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width)
                    self.assertEqual(page.evaluate(cut_off), [])

    def test_the_answer_is_on_the_first_screen_beside_its_chart(self):
        for width in (PHONE, DESK):
            page = self.open(self.concluded, width)
            for words in ("of blows land", "Reversed by", "Rests on 1 assumption"):
                expect(page.locator("#answers").get_by_text(words)).to_be_in_viewport(ratio=1)
        expect(page.locator("#blow_lands_by_attack_bonus svg:visible")).to_be_in_viewport(ratio=1)

    def test_a_table_and_a_chart_are_copied_with_what_they_rest_on(self):
        page = self.open(self.concluded, permissions=["clipboard-read", "clipboard-write"])
        section = page.locator("#blow_lands_by_attack_bonus")
        section.get_by_text("Copy table").click()
        expect(section.locator(".table .copy")).to_have_text("Copied")
        self.assertEqual(
            page.evaluate("navigator.clipboard.readText()").splitlines(),
            [
                "Blow lands, by attack bonus",
                "Attack bonus\tBlow lands",
                "0\t30%",
                "1\t35%",
                "2\t40%",
                "Exact. Rests on 1 assumption: armor = 15.",
            ],
        )
        section.get_by_text("Copy chart").click()
        expect(section.locator("figure .copy")).to_have_text("Copied")
        width = """async () => {
            const [item] = await navigator.clipboard.read();
            return (await createImageBitmap(await item.getType("image/png"))).width;
        }"""
        self.assertGreater(page.evaluate(width), 2 * 720)

    def test_a_touch_elsewhere_ends_a_tip(self):
        page = self.open(self.report, PHONE, has_touch=True)
        page.locator("#roll svg:visible").tap()
        expect(page.locator(".tip")).to_be_visible()
        page.locator("#roll h2").tap()
        expect(page.locator(".tip")).to_have_count(0)

    def test_a_dark_page_has_dark_charts_but_prints_white(self):
        page = self.open(self.report, color_scheme="dark")
        ground = page.locator("#roll .wide svg > rect").first
        expect(ground).to_have_css("fill", page.evaluate("getComputedStyle(document.body).backgroundColor"))
        expect(ground).not_to_have_css("fill", "rgb(255, 255, 255)")
        page.emulate_media(media="print")
        expect(ground).to_have_css("fill", "rgb(255, 255, 255)")

    @unittest.skipIf(os.name == "nt", "Windows cannot send Ctrl-C to one process")
    def test_a_save_refreshes_the_open_page_and_the_index(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        scenario, report = folder / "live.odds", folder / "reports" / "live" / "report.html"
        scenario.write_text("record roll = d6\n")
        with watching(folder, "."):
            page, index = (self.enterContext(self.browser.new_page()) for _ in range(2))
            page.goto(report.as_uri())
            index.goto((folder / "reports" / "index.html").as_uri())
            page.locator("label", has_text="At least").click()
            page.get_by_text("Each outcome").click()
            scenario.write_text("\nrecord roll = d20 + bonsu\n")
            expect(page.locator("#mistake")).to_contain_text("live.odds:2", timeout=30_000)
            scenario.write_text("record roll = d20\n")
            for shown in (page.locator("#answers"), index.locator("article")):
                expect(shown).to_contain_text("averages 10.5", timeout=30_000)
            expect(page.locator("#mistake")).to_be_hidden()
            expect(page.locator("#roll svg:visible")).to_contain_text("this or more")
            expect(page.locator("#roll details table")).to_be_visible()
        # What is left behind asks for nothing, and so is fit to send on.
        self.open(report).wait_for_timeout(500)
