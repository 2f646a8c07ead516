"""The workbench as a designer handles it. Everything here waits for a condition, and nothing for a time."""

import contextlib
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

from made import workbench
from selenium.common.exceptions import TimeoutException, WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

# Only a test that fails waits this long.
PATIENCE = 120

LISTEN = """
window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => faults.push(`${event.violatedDirective} ${event.blockedURI}`));
"""

# A box to copy from or paste into. Nothing outside an open dialog can take the focus.
SCRAP = """
const box = Object.assign(document.createElement("textarea"), { id: "scrap", value: arguments[0] });
(document.querySelector("dialog") ?? document.body).appendChild(box).focus();
"""


@contextlib.contextmanager
def hosting(asked: list[str], page: bytes | None = None) -> Iterator[str]:
    """A static host, which notes each path in `asked`. Its port is new, and so is what a browser stores for it."""
    page = page or workbench().read_bytes()

    class Host(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Bench:
    def __init__(self, browser, folder: Path, address: str):
        self.browser, self.folder, self.address = browser, folder, address

    def until(self, condition, wanted: str):
        """What `condition` gives, once that is true. The page may redraw, or a download be renamed, under it."""
        wait = WebDriverWait(self.browser, PATIENCE, 0.1, [WebDriverException, FileNotFoundError])
        try:
            return wait.until(lambda _: condition())
        except TimeoutException:
            shown = self.browser.execute_script("return document.body.innerText.slice(0, 3000)")
            raise AssertionError(f"never saw {wanted}, but this:\n{shown}") from None

    def visit(self, address: str):
        """Loads the page afresh, even if only the fragment is new."""
        self.browser.get("about:blank")
        self.browser.get(address)
        self.arrive()

    def arrive(self):
        self.browser.execute_script(LISTEN)
        self.until(lambda: self.all("#tabs"), "the workbench")

    def reload(self):
        self.browser.refresh()
        self.arrive()

    def open(self, text: str):
        self.visit(f"{self.address}#text={quote(text)}")

    def faults(self) -> list[str]:
        return self.browser.execute_script("return window.faults ?? []")

    def all(self, selector: str):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector: str, words: str = ""):
        """The first that is in sight and has these words."""
        script = """return [...document.querySelectorAll(arguments[0])].find((it) =>
            it.checkVisibility() && (it.innerText || it.textContent).replace(/\\s+/g, " ").includes(arguments[1]))"""
        return self.until(lambda: self.browser.execute_script(script, selector, words), f"{words!r} in {selector}")

    def gone(self, selector: str):
        self.until(lambda: not any(it.is_displayed() for it in self.all(selector)), f"the last of {selector}")

    def click(self, selector: str, words: str = ""):
        def press():
            found = self.in_view(selector, words)
            return found.is_enabled() and (found.click() or True)

        self.until(press, f"a {selector} {words!r} to click")

    def in_view(self, selector: str, words: str = ""):
        found = self.find(selector, words)
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center', inline: 'nearest'})", found)
        return found

    def point(self, selector: str, words: str = ""):
        self.until(lambda: self.hand().move_to_element(self.in_view(selector, words)).perform() or True, selector)

    def pick(self, menu: str, words: str):
        self.click(f"#{menu}")
        self.click(f"#{menu}-menu .item", words)

    def hand(self) -> ActionChains:
        return ActionChains(self.browser, duration=0)

    def keys(self, *keys: str):
        self.hand().send_keys(*(text.replace("\n", Keys.ENTER) for text in keys)).perform()

    def chord(self, key: str):
        self.hand().key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def press(self, selector: str, *keys: str):
        self.until(lambda: self.find(selector).send_keys(*keys) or True, f"a {selector} to type in")

    def retype(self, text: str):
        self.press(".cm-content", Keys.CONTROL, "a")
        self.keys(text)

    def append(self, text: str):
        self.press(".cm-content", Keys.CONTROL, Keys.END)
        self.keys(text)

    def fill(self, selector: str, text: str):
        self.click(selector)
        self.chord("a")
        self.keys(text, Keys.ENTER)

    def text(self) -> str:
        """Of a scenario that is short enough to be drawn whole."""
        script = "return [...document.querySelectorAll('.cm-line')].map((line) => line.textContent).join('\\n')"
        return self.browser.execute_script(script)

    def holds(self, text: str):
        self.until(lambda: self.text() == text, f"the text {text!r}")

    def figure(self, words: str):
        """Among the main figures, and up to date."""
        return self.find(".tile[data-stale=false]", words)

    def done(self):
        self.find("#status[data-state=done][data-fresh=true]")

    def choose(self, *paths: Path):
        self.browser.execute_script(
            # No driver can work the system's own dialog, so it is kept shut.
            "document.querySelector('#chooser').addEventListener('click', (event) => event.preventDefault())"
        )
        self.pick("open", "Files from this computer")
        self.all("#chooser")[0].send_keys("\n".join(map(str, paths)))

    def drop(self, name: str, text: str):
        """Onto the scenario's text, as a hand would."""
        script = """const [target, name, text] = arguments, dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], name));
            target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));"""
        self.browser.execute_script(script, self.find(".cm-content"), name, text)

    def paste(self, selector: str, text: str):
        """By way of the real clipboard."""
        self.browser.execute_script(SCRAP, text)
        self.chord("a")
        self.chord("c")
        self.browser.execute_script("scrap.remove()")
        self.click(selector)
        self.chord("v")

    def clipboard(self) -> str:
        self.browser.execute_script(SCRAP, "")
        self.chord("v")
        return self.browser.execute_script("const { value } = scrap; scrap.remove(); return value")

    def lightness(self, selector: str, colour: str) -> float:
        """From 0 for black to 1 for white."""
        script = "return getComputedStyle(arguments[0])[arguments[1]].match(/[0-9.]+/g).slice(0, 3)"
        return sum(map(float, self.browser.execute_script(script, self.find(selector), colour))) / (3 * 255)

    def download(self, selector: str, words: str, pattern: str) -> Path:
        """The file that a click there saves."""
        for old in self.folder.glob(pattern):
            old.unlink()
        self.click(selector, words)

        def whole():
            is_busy = any(path.suffix in (".part", ".crdownload") for path in self.folder.iterdir())
            return not is_busy and next((path for path in self.folder.glob(pattern) if path.stat().st_size), None)

        return self.until(whole, f"a download of {pattern}")

    def stored(self, words: str):
        """Until the browser's database has a scenario with these words."""
        script = """const [words, answer] = arguments;
            indexedDB.open("oddsmith").onsuccess = ({ target: { result: database } }) => {
                database.transaction("work").objectStore("work").getAll().onsuccess = ({ target: { result } }) =>
                    answer(result.some((it) => new TextDecoder().decode(it.project.files[0].bytes).includes(words)));
                database.close();
            };"""
        self.until(lambda: self.browser.execute_async_script(script, words), f"{words!r} saved")
