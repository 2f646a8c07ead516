"""The workbench, row by row of what it promises, in both browsers. Each figure here is worked out on paper."""

import base64
import csv
import json
import os
import random
import signal
import subprocess
import tempfile
import unittest
import zipfile
import zlib
from pathlib import Path

import browsers
from bench import Bench, hosting
from cramped import short_of_memory
from made import ROOT, program, workbench
from selenium.webdriver import Keys

# It lands in 21 of 36 with no bonus, in 26 with 1, in 30 with 2 and in 33 with 3.
BLOW = """title "A blow"
param bonus = 0 in 0..3
let roll = 2d6
say "rolled {roll}"
record roll
record hits = roll + bonus >= 7
sweep bonus in 0..3 show hits
conclude "It lands {prob(hits)} of the time."
"""
COIN = "record heads = d2 == 1\n"
# No engine can solve it exactly, and a trial takes a while.
WANDER = "var x = 0\nrepeat 2000 { x += uniform(0, 1) }\nrecord x\n"
MARKUP = "<img src=x onerror=alert(1)></script><blink>x"


def link(files: dict[str, str]) -> str:
    """A fragment in the first stored format, made without the workbench."""
    listed = [[path, {"text": text}] for path, text in files.items()]
    project = {"files": listed, "settings": [], "method": {"engine": "auto", "trials": "", "seed": ""}}
    return "#v1=" + base64.urlsafe_b64encode(zlib.compress(json.dumps(project).encode())).decode().rstrip("=")


def noise(letters: int) -> str:
    """Text that does not compress."""
    return random.Random(1).randbytes(letters // 2).hex()


class Workbench:
    """The tests that each browser takes. All but a few share one browser, and each has a host of its own."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        cls.browser = cls.enterClassContext(cls.start(cls.folder))
        cls.browser.set_window_size(1280, 900)

    def setUp(self):
        self.asked = []
        self.address = self.enterContext(hosting(self.asked)) + "/"
        self.page = Bench(self.browser, self.folder, self.address)

    def tearDown(self):
        self.assertEqual(self.page.faults(), [])
        self.assertLessEqual(set(self.asked), {"/"})

    def second_tab(self) -> str:
        """Goes to another tab at the bare address, and gives the first, which is its `opener`."""
        first, known = self.browser.current_window_handle, set(self.browser.window_handles)
        self.browser.execute_script("open(arguments[0])", self.address)
        (second,) = self.page.until(lambda: set(self.browser.window_handles) - known, "a new tab")
        self.browser.switch_to.window(second)
        for step in (lambda: self.browser.switch_to.window(first), self.browser.close):
            self.addCleanup(step)
        self.addCleanup(self.browser.switch_to.window, second)
        return first

    def own_browser(self, folder: Path | None = None, **options) -> Bench:
        folder = folder or Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        browser = self.enterContext(self.start(folder, origin=self.address.rstrip("/"), **options))
        browser.set_window_size(1280, 900)
        self.page = Bench(browser, folder, self.address)
        return self.page

    def opened(self, text: str) -> Bench:
        self.page.open(text)
        self.page.done()
        return self.page

    def write(self, name: str, text: str) -> Path:
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / name
        path.write_text(text, encoding="utf-8")
        return path

    def still_works(self):
        self.page.retype("3d6")
        self.page.figure("10.5")

    # Arrives.

    def test_from_disk_it_opens_answered_and_takes_bare_dice(self):
        page = self.page
        page.visit(workbench().as_uri())
        page.done()
        page.find(".paper svg")
        page.retype("4d6kh3")
        page.figure("12.2")  # 15869 / 1296

    # Types.

    def test_typing_gets_colour_completion_and_help(self):
        page = self.opened(
            "use gieden\n## What it can take.\nparam health = 7\ntype Foe { hp = 8, rage = 3 }\nrecord y = 1\n"
        )
        page.find(".odds-keyword", "param")
        page.append("let foe = Foe()\nrecord x = d6 + foe.")
        page.find(".cm-tooltip-autocomplete", "hp")
        page.click(".cm-tooltip-autocomplete li", "rage")
        page.figure("6.5")
        page.find(".odds-dice", "d6")
        page.keys(" + hea")
        page.find(".cm-tooltip-autocomplete li[aria-selected]", "health")
        page.keys(Keys.ESCAPE, "lth + gieden.")
        page.click(".cm-tooltip-autocomplete li", "target")
        page.figure("19.5")
        page.point(".cm-line:last-child .odds-param", "health")
        page.find(".cm-tooltip-hover", "What it can take.")

    def test_a_mistake_is_shown_in_place_and_the_figures_stay_until_its_fix(self):
        page = self.opened("# 🎲 é\nparam bonus = 1\nrecord x = d6")
        page.append(" + bonsu ")
        page.find(".tile[data-stale=true]", "3.5")
        page.find("#out-of-date", "out of date")
        page.until(lambda: page.find(".cm-lintRange-error").text == "bonsu", "the mistake underlined")
        page.point(".cm-lintRange-error")
        page.click(".cm-diagnosticAction", "Change to bonus")
        page.figure("4.5")
        page.gone(".cm-lintRange-error, #out-of-date")

    def test_the_list_of_mistakes_does_not_cover_the_line_that_is_being_typed(self):
        page = self.opened("# A remark.\n" * 80 + "record x = d6\n")
        page.append("record y = one + two + three + four ")
        page.find("#files .mistakes", "four")
        is_clear = "return arguments[0].getBoundingClientRect().bottom <= arguments[1].getBoundingClientRect().top"
        parts = [(".cm-line", "record y"), ("#files .mistakes", "")]
        page.until(lambda: self.browser.execute_script(is_clear, *(page.find(*it) for it in parts)), "the line")

    def test_the_editor_indents_closes_comments_and_undoes(self):
        page = self.opened("var x = 0\nrecord y = 1\n")
        page.append("if x == 0 {\nx = 1 # a { stays open\nx = max(2, 3)")
        typed = "var x = 0\nrecord y = 1\nif x == 0 {\n  x = 1 # a { stays open\n  x = max(2, 3)\n}"
        page.holds(typed)
        page.keys(Keys.LEFT)
        page.chord("/")
        page.holds(typed.replace("x = max", "# x = max"))
        page.chord("z")
        page.holds(typed)
        page.chord("f")
        page.keys("stays")
        page.find(".cm-searchMatch", "stays")

    # Drags a param.

    def test_each_control_moves_the_figures_and_the_text_changes_only_if_asked(self):
        text = (
            "use gieden\nenum Size { Small, Large }\nparam bonus = 0 in 0..10\nparam doubled = false\n"
            "param size = Small in Size\nlet more = if size == Large { 100 } else { gieden.target }\n"
            "record x = (d4 + bonus) * (if doubled { 2 } else { 1 }) + more"
        )
        page = self.opened(text)
        slider = page.find("#param-bonus")
        page.hand().click_and_hold(slider).move_by_offset(slider.size["width"] // 2 + 5, 0).perform()
        page.figure("18.5")
        page.hand().release().perform()
        page.click("#param-doubled")
        page.figure("31")
        self.assertFalse(page.all("[data-param='gieden.target']")[0].is_displayed())
        page.click("#controls summary", "gieden")
        page.fill("[data-param='gieden.target'] .value", "8")
        page.figure("33")
        page.click("[data-param='gieden.target'] .reset")
        page.press("#param-size", "Large")
        page.figure("125")
        self.assertEqual(page.text(), text)
        page.click("#write-in")
        page.holds(text.replace("= 0 in", "= 10 in").replace("false", "true").replace("= Small", "= Large"))
        page.figure("125")

    def test_the_studies_follow_a_slider(self):
        page = self.opened(BLOW)
        page.press("#param-bonus", Keys.END)
        page.find("#answers[data-stale=false]", "It lands 91.7% of the time.")

    # Waits.

    def test_rough_figures_come_first_and_stop_works(self):
        page = self.page
        page.open(f"trials 1000M\n{WANDER}")
        page.find("#method", "Rough")
        page.figure("±")
        page.find("#status[data-state=final] progress")
        page.click("#stop")
        page.find("#status[data-state=stopped]")
        page.figure("±")
        page.click("#go-on")
        page.find("#stop")
        self.still_works()

    def test_an_endless_loop_is_a_mistake_on_its_line(self):
        page = self.page
        page.open("var x = 0\nwhile x < 7 { x = d6 }\nrecord x")
        page.find("#files .mistakes", "line 2")
        page.find("#files .mistakes", "10 million")
        self.still_works()

    def test_a_hopeless_exact_solve_is_refused(self):
        rolls = "".join(f"var x{at} = d100\n" for at in range(6))
        mixing = "repeat 9 { x0 = (x1 * x2 + x3 * x4 * x5 + x0) mod 9973; x3 = x1 * x0 mod 97 + d20; x1 = x2 * x3 }\n"
        page = self.page
        page.open(f"trials 2000\n{rolls}{mixing}record x = x0")
        page.done()
        page.click("#method")
        page.press("#engine-choice", "Exactly, or")
        page.find("#status[data-state=failed]")
        page.find("#files .mistakes", "exact")
        page.keys(Keys.ESCAPE)
        self.still_works()

    def test_running_out_of_memory_is_told_and_outlived(self):
        page = self.page
        page.address = self.enterContext(hosting(self.asked, short_of_memory(workbench().read_bytes(), 64))) + "/"
        page.open("const big = [[i * j for i in 1..90_000] for j in 1..100]\nrecord x = big[d100][d100]")
        page.find("#status[data-state=failed]")
        page.find("#files .mistakes", "memory")
        self.still_works()

    # Pins a run.

    def test_a_pin_stays_beside_new_settings_and_new_text_and_outlasts_a_reload(self):
        page = self.opened(BLOW)
        page.click("#pin")
        page.fill(".value", "2")
        page.figure("83.3% +25 points from 58.3%")
        page.find("#answers .pinned", "58.3%")
        page.find(".paper figure", "pinned run")
        page.retype("record hits = d4 == 1 ")
        page.figure("33.3 points from 58.3%")
        page.stored("d4 == 1 ")
        page.reload()
        page.figure("33.3 points from 58.3%")
        page.pick("pinned", "Swap")
        page.holds(BLOW)
        page.pick("pinned", "Unpin")
        page.gone(".tile .change")

    # Doubts a bar.

    def test_a_bar_tells_a_trial_that_ended_there(self):
        page = self.opened(BLOW)
        # The middle of eleven bars.
        page.click(".plot[data-marks]")
        page.find("#story .told", "rolled 7")
        page.click("#another")
        page.find("#story .told[aria-busy=false]", "rolled 7")

    # Has a spreadsheet.

    def test_a_dropped_table_is_shown_as_read_and_can_be_used(self):
        page = self.opened("# Mine.\nrecord x = 1")
        page.drop("units.csv", "Name;Max HP\r\nImp;4,5\r\nOgre;30\r\n")
        page.find("#sheet th", "max_hp number")
        page.until(
            lambda: page.find("#sheet td", "4.5").rect["width"] == page.find("#sheet th", "max_hp").rect["width"],
            "a cell as wide as its heading",
        )
        page.click("#declare")
        page.holds('table units = "units.csv"\n\n# Mine.\nrecord x = 1')
        page.append(" + sum(it.max_hp for it in units)")
        page.figure("35.5")
        page.drop("units.csv", "Name,Max HP\nImp,60\n")
        page.figure("61")
        page.click("#notice button", "Undo")
        page.figure("35.5")

    def test_workbooks_and_a_rule_set_are_opened_with_their_scenario(self):
        tables = ROOT / "crates" / "tables" / "tests" / "files"
        scenario = 'use "rules/house.odds" as house\ntable a = "units.xlsx"\ntable b = "units.ods"\n'
        scenario += "record x = house.twice(d6) + len(a) - len(b)\n"
        files = [self.write("house.odds", "fn twice(x) { 2 * x }"), self.write("main.odds", scenario)]
        page = self.opened(COIN)
        page.choose(*files, tables / "units.xlsx", tables / "units.ods")
        page.figure("7")
        for name in ("units.xlsx", "units.ods"):
            page.click(".tab button", name)
            page.find("#sheet p", name)
            page.find("#sheet td")

    def test_pasted_cells_become_a_table(self):
        page = self.opened(COIN)
        page.pick("add", "Pasted cells")
        page.paste("#paste textarea", "Name\tHP\nImp\t4\nOgre\t30\n")
        page.click("#paste button", "Add the table")
        page.click("#declare")
        page.append("record x = sum(it.hp for it in units)")
        page.figure("34")

    # Shares.

    def test_a_link_opens_on_the_results_with_its_files_and_live_sliders(self):
        scenario = 'table t = "t.csv"\nparam bonus = 0 in 0..3\nrecord x = d6 + bonus + t[1].hp'
        page = self.page
        page.visit(self.address + link({"a.odds": scenario, "t.csv": "name,hp\nÉpée,10\n"}))
        page.fill(".value", "2")
        page.figure("15.5")
        page.click("#share")
        fragment = page.find("#sharing input").get_property("value").removeprefix(self.address)
        page.visit(self.enterContext(hosting(self.asked)) + "/" + fragment)
        page.figure("15.5")
        page.press("#param-bonus", Keys.ARROW_RIGHT)
        page.figure("16.5")

    def test_what_is_too_large_for_a_link_goes_as_one_page(self):
        page = self.opened(BLOW)
        page.drop("notes.csv", f"name,note\nImp,x{noise(80_000)}\n")
        page.find("#sheet")
        page.fill(".value", "1")
        page.click("#share")
        page.find("#sharing", "too large for a link")
        page.visit(page.download("#share-file", "", "scenario.html").as_uri())
        page.figure("72.2%")
        page.find(".tab", "notes.csv")

    def test_a_damaged_or_huge_link_is_refused_in_words(self):
        whole = link({"a.odds": BLOW})
        for fragment, words in [
            (whole[:-9], "cut short"),
            (whole[:60] + whole[60:80].swapcase() + whole[80:], "damaged"),
            ("#text=100%", "damaged"),
            ("#v99=abc", "later oddsmith"),
            (link({"a.odds": " " * (20 << 20)}), "over 8 MB"),
        ]:
            with self.subTest(fragment[:20]):
                self.page.visit(self.address + fragment)
                self.page.find("#notice.problem", words)
                self.page.find("h1", "A hero against an ogre")

    def test_a_strangers_markup_stays_text(self):
        scenario = f"""## {MARKUP} [a](javascript:alert(1))
title "{MARKUP}"
table t = "<blink>.csv"
## {MARKUP}
param foe as "{MARKUP}" = t[1] in t
say "{MARKUP} {{foe.name}}"
record name as "{MARKUP}" = pick(t).name
conclude "{MARKUP}"
"""
        page = self.page
        page.visit(self.address + link({"<blink>.odds": scenario, "<blink>.csv": f"name,hp\n{MARKUP},1\nImp,2\n"}))
        page.done()

        def shows(selector):
            page.find(selector, MARKUP)
            self.assertEqual(page.all("img[src=x], blink, a[href^=javascript]"), [])

        for selector in ("h1", "#answers", "#controls label", "#param-foe", ".cm-content"):
            shows(selector)
        page.point(".odds-param")
        shows(".cm-tooltip-hover")
        page.press(".plot[data-marks]", Keys.ENTER)
        shows("#story .told")
        page.keys(Keys.ESCAPE)
        page.append('let x = t["')
        shows(".cm-tooltip-autocomplete")
        page.keys(f"{MARKUP}y")
        shows("#files .mistakes")
        page.click(".tab button", ".csv")
        shows("#sheet td")
        page.click("#open")
        shows(".saved")

    def test_the_page_may_run_no_other_script_and_reach_no_host(self):
        page = self.opened(COIN)
        script = """document.body.insertAdjacentHTML("beforeend", `<img src="/seen" onerror="window.ran = true">`)"""
        self.browser.execute_script(script)
        page.until(lambda: len(page.faults()) >= 2, "both refusals")
        self.assertEqual({fault.split("-")[0] for fault in page.faults()}, {"img", "script"})
        self.assertIsNone(self.browser.execute_script("faults.length = 0; return window.ran"))

    # Exports.

    def test_a_chart_and_a_table_are_saved_and_copied(self):
        page = self.opened(BLOW)
        self.assertTrue(page.download(".paper button", "PNG", "*.png").read_bytes().startswith(b"\x89PNG"))
        self.assertIn("average 7", page.download(".paper button", "SVG", "*.svg").read_text(encoding="utf-8"))
        table = page.download("[data-key*=hits] button", "CSV", "*.csv").read_text(encoding="utf-8-sig")
        chances = [float(row[1].rstrip("%")) for row in list(csv.reader(table.splitlines()))[1:5]]
        for chance, ways in zip(chances, (21, 26, 30, 33), strict=True):
            self.assertAlmostEqual(chance / chances[0], ways / 21, 2)
        page.click("[data-key*=hits] button", "Copy table")
        page.until(lambda: "2\t83.3%" in page.clipboard(), "the table on the clipboard")

    def test_the_report_and_the_sources_are_saved_and_the_sources_open_again(self):
        page = self.opened(BLOW)
        page.fill(".value", "3")
        page.find("#answers[data-stale=false]", "91.7%")
        page.done()
        page.click("#export")
        self.assertIn("91.7%", page.download(".item", "The report", "*_report.html").read_text(encoding="utf-8"))
        page.click("#export")
        sources = page.download(".item", "The sources", "scenario.zip")
        with zipfile.ZipFile(sources) as archive:
            self.assertEqual(archive.read("scenario.odds").decode(), BLOW)
        self.opened(COIN).choose(sources)
        page.figure("91.7%")
        page.holds(BLOW)

    def test_the_figures_are_the_command_lines(self):
        text = "trials 30k\nvar x = 0\nrepeat d6 { x += floor(normal(5, 2)) }\nrecord x\n"
        page = self.opened(text)
        page.click("#export")
        ours = json.loads(page.download(".item", "results.json", "results.json").read_bytes())
        command = [program(), "run", "scenario.odds", "--format=json"]
        ran = subprocess.run(command, cwd=self.write("scenario.odds", text).parent, capture_output=True, check=True)
        apart = {"command": None, "examples": None}
        self.assertEqual(ours | apart, json.loads(ran.stdout) | apart)

    # Comes back.

    def test_work_outlasts_a_reload_and_no_link_or_example_overwrites_it(self):
        page = self.opened(BLOW)
        page.drop("units.csv", "name,hp\nImp,4\n")
        page.click(".tab button", "scenario.odds")
        page.fill(".value", "2")
        page.append("# Mine.")
        page.stored("# Mine.")
        page.reload()
        page.figure("83.3%")
        page.pick("examples-button", "Plain dice")
        page.append("d4")
        page.stored("d4")
        page.open(BLOW)
        page.append("# A friend's.")
        page.stored("# A friend's.")
        page.click("#open")
        page.until(lambda: len(page.all(".saved")) == 3, "three pieces of work")
        page.click(".saved:last-child .item")
        page.holds(f"{BLOW}# Mine.")
        page.figure("83.3%")
        page.find(".tab", "units.csv")
        self.browser.back()
        page.holds(f"{BLOW}# A friend's.")

    def test_work_outlasts_a_crash(self):
        if os.name == "nt":
            self.skipTest("Windows has no process groups to kill")
        folder = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        browser = self.start(folder)
        try:
            page = Bench(browser, folder, self.address)
            page.open(COIN)
            page.append("# Mine.")
            page.stored("# Mine.")
        finally:
            os.killpg(browser.service.process.pid, signal.SIGKILL)
            browser.service.process.wait()
        page = self.own_browser(folder)
        page.visit(self.address)
        page.holds(f"{COIN}# Mine.")

    def test_two_tabs_on_one_piece_of_work_lose_nothing(self):
        page = self.opened(BLOW)
        page.append("# Both")
        page.stored("# Both")
        first = self.second_tab()
        page.append(", second")
        page.stored("# Both, second")
        # The first tab is changed from here, since it would catch up if it came to the front.
        self.browser.execute_script("""const slider = opener.document.querySelector("#param-bonus");
            slider.value = 2;
            slider.dispatchEvent(new opener.Event("input"));""")
        page.until(lambda: self.browser.execute_script("return opener.history.state.id !== history.state.id"), "a copy")
        page.reload()
        page.holds(f"{BLOW}# Both, second")
        page.figure("58.3%")
        self.browser.switch_to.window(first)
        page.reload()
        page.holds(f"{BLOW}# Both")
        page.figure("83.3%")

    def test_a_tab_catches_up_with_another(self):
        page = self.opened(COIN)
        page.append("# One")
        page.stored("# One")
        first = self.second_tab()
        page.append(", two")
        page.stored("# One, two")
        self.browser.switch_to.window(first)
        # A browser with no window system may not send it.
        self.browser.execute_script("dispatchEvent(new Event('focus'))")
        page.holds(f"{COIN}# One, two")

    def test_work_that_was_saved_in_the_first_format_opens(self):
        page = self.opened(COIN)
        script = """const [text, done] = arguments;
            const project = (settings) => ({ files: [{ path: "old.odds", bytes: new TextEncoder().encode(text) }],
                settings, method: { engine: "auto", trials: "", seed: "" } });
            const work = { version: 1, id: "7", revision: 3, changed: 1.7e12, pin: project([]),
                project: project([{ name: "bonus", value: "2", over: "0" }]) };
            const opening = indexedDB.open("oddsmith", 1);
            opening.onupgradeneeded = () => opening.result.createObjectStore("work", { keyPath: "id" });
            opening.onsuccess = () => {
                const writing = opening.result.transaction("work", "readwrite");
                writing.objectStore("work").put(work);
                writing.objectStore("work").put({ version: 1000, id: "8", changed: 1.8e12 });
                writing.oncomplete = () => done(opening.result.close());
            };"""
        self.browser.execute_async_script(script, BLOW)
        page.visit(self.address)
        page.holds(BLOW)
        page.figure("83.3% +25 points from 58.3%")

    def test_full_storage_is_told_and_the_work_can_still_be_saved(self):
        page = self.own_browser(storage_kb=1000)
        page.open(COIN)
        page.append("# Mine.")
        page.stored("# Mine.")
        table = f"name,note\nbig,x{noise(4_000_000)}\n"
        page.drop("big.csv", table)
        page.find("#unsaved", "storage is full")
        with zipfile.ZipFile(page.download("#unsaved button", "", "scenario.zip")) as archive:
            self.assertEqual(archive.read("big.csv").decode(), table)
        page.click(".tab button[aria-label^=Remove]")
        page.gone("#unsaved")

    # Learns.

    def test_every_shipped_scenario_and_the_manual_are_in_the_page(self):
        page = self.opened(COIN)
        page.click("#examples-button")
        scenarios = [path for path in (ROOT / "scenarios").glob("*/*.odds") if "\ntitle " in f"\n{path.read_text()}"]
        # The first two are the workbench's own.
        page.until(lambda: len(page.all("#examples-button-menu .item")) == 2 + len(scenarios), f"{len(scenarios)}")
        page.click("#examples-button-menu .item", "healer")
        page.figure("")
        page.click("#help")
        page.click("#manual .contents button", "scenario language")
        page.click("#manual [data-page=tutorial]")
        code = page.find("#manual pre:has(+ [data-try])").get_property("textContent")
        page.click("#manual [data-try]")
        page.holds(code)
        page.done()

    # Keyboard, phone and dark.

    def test_the_keyboard_reaches_the_text_a_slider_and_a_bar(self):
        page = self.opened(BLOW)

        def tab_to(selector):
            has_focus = "return document.activeElement.matches(arguments[0])"
            for _ in range(40):
                page.keys(Keys.TAB)
                if self.browser.execute_script(has_focus, selector):
                    return
            self.fail(f"Tab never reaches {selector}")

        tab_to(".cm-content")
        tab_to("#param-bonus")
        page.keys(Keys.ARROW_RIGHT)
        page.figure("72.2%")
        page.done()
        tab_to(".plot")
        page.keys(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ENTER)
        page.find("#story .told", "rolled 3")
        page.keys(Keys.ESCAPE)
        page.gone("#story")
        self.assertEqual(page.text(), BLOW)

    def test_a_dark_phone_shows_each_half_whole(self):
        page = self.own_browser(dark=True)
        browsers.narrow(page.browser, 360, 740)
        page.open(f"{BLOW}# {'A long remark. ' * 20}")
        page.figure("58.3%")
        sticks_out = """return [...document.querySelectorAll("#top button, #bench *, .paper svg, .cm-line")]
            .filter((it) => it.checkVisibility() && it.getBoundingClientRect().right > 361).map((it) => it.outerHTML)"""
        for half, selector in (("Results", ".paper svg"), ("Scenario", ".odds-keyword")):
            page.click("#halves button", half)
            page.find(selector)
            self.assertEqual(page.browser.execute_script(sticks_out), [])
        self.assertLess(page.lightness(".cm-editor", "backgroundColor"), 0.2)
        self.assertLess(page.lightness("body", "backgroundColor"), 0.2)
        self.assertGreater(page.lightness(".odds-keyword", "color"), 0.6)


class Chromium(Workbench, unittest.TestCase):
    start = staticmethod(browsers.chromium)


class Firefox(Workbench, unittest.TestCase):
    start = staticmethod(browsers.firefox)
