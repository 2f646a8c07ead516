"""The live page and printing, in Firefox. Playwright drives only its own build of that, so these use Selenium."""

import base64
import io
import os
import tempfile
import unittest
from pathlib import Path

from browsers import firefox
from made import reports, watching
from pypdf import PdfReader
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.support.wait import WebDriverWait


class FirefoxTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        cls.report, cls.concluded = reports(cls.folder)
        cls.browser = cls.enterClassContext(firefox(cls.folder))

    def wait_for(self, selector, text):
        """Until the text can be seen there. The page may reload at any moment."""
        wait = WebDriverWait(self.browser, 60, ignored_exceptions=[WebDriverException])
        wait.until(lambda browser: text in browser.find_element(By.CSS_SELECTOR, selector).text, text)

    def printed(self, report, height):
        """The words on each sheet, for paper that is so many centimetres tall."""
        self.browser.get(report.as_uri())
        paper = PrintOptions()
        paper.page_height = height
        sheets = PdfReader(io.BytesIO(base64.b64decode(self.browser.print_page(paper)))).pages
        return ["".join(sheet.extract_text().split()) for sheet in sheets]

    def test_print_keeps_each_chart_with_its_title(self):
        # Each title, and words that only its chart has.
        charts = {"Hits,bybonusandarmor": "Armor:", "Whatmovesthechanceofhits": "Onestepdown", "Left(round=1)": "17.5"}
        for height in (20, 24, 28):
            sheets = self.printed(self.report, height)
            for title, words in charts.items():
                with self.subTest(height=height, title=title):
                    self.assertIn(words, next(sheet for sheet in sheets if title in sheet))

    def test_print_opens_with_the_answer_and_has_what_is_folded(self):
        sheets = self.printed(self.concluded, 28)
        self.assertIn("Withnobonus,30%ofblowsland.", sheets[0])
        self.assertIn("Blowlandsin55%oftrials", "".join(sheets))
        self.assertNotIn("Copy", "".join(sheets))

    @unittest.skipIf(os.name == "nt", "Windows cannot send Ctrl-C to one process")
    def test_the_live_page_shows_a_mistake_and_keeps_its_view(self):
        scenario = self.folder / "live.odds"
        scenario.write_text("record roll = d6\n")
        with watching(self.folder, "live.odds"):
            self.browser.get((self.folder / "reports" / "live" / "report.html").as_uri())
            self.browser.find_element(By.XPATH, "//label[.='At least']").click()
            scenario.write_text("\nrecord roll = d20 + bonsu\n")
            self.wait_for("#mistake", "live.odds:2")
            scenario.write_text("record roll = d20\n")
            self.wait_for("#answers", "averages 10.5")
            self.wait_for("#roll", "Chance of this or more")
            self.assertFalse(self.browser.find_element(By.ID, "mistake").is_displayed())
