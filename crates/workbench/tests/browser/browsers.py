"""Starts Chromium or Firefox under Selenium, each with a folder for its profile and its downloads."""

import os
from pathlib import Path

from made import QUIET_CHROMIUM, tool
from selenium.webdriver import Chrome, ChromeOptions, ChromeService, Firefox, FirefoxOptions, FirefoxService

# With a process group of its own, a browser can be killed whole, as in a crash.
APART = {"start_new_session": True}


def chromium(folder: Path, dark: bool = False, storage_kb: int | None = None, origin: str = "") -> Chrome:
    options = ChromeOptions()
    options.binary_location = tool("CHROMIUM", "chromium", "chromium-browser")
    for argument in ["--headless", "--disable-dev-shm-usage", *QUIET_CHROMIUM]:
        options.add_argument(argument)
    # Chromium will not start as root with its sandbox on.
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_argument(f"--user-data-dir={folder / 'profile'}")
    options.add_argument(f"--blink-settings=preferredColorScheme={0 if dark else 1}")
    downloads = {
        "download.default_directory": str(folder),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.enable_bidi = True
    options.add_experimental_option("prefs", downloads)
    browser = Chrome(options, ChromeService(tool("CHROMEDRIVER", "chromedriver"), popen_kw=dict(APART)))
    if storage_kb:
        browser.execute_cdp_cmd("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": storage_kb << 10})
    return browser


def firefox(folder: Path, dark: bool = False, storage_kb: int | None = None, origin: str = "") -> Firefox:
    options = FirefoxOptions()
    options.binary_location = tool("FIREFOX", "firefox", "firefox-esr")
    options.enable_bidi = True
    (folder / "profile").mkdir(exist_ok=True)
    for argument in ["--headless", "--profile", str(folder / "profile")]:
        options.add_argument(argument)
    options.set_preference("layout.css.prefers-color-scheme.content-override", 0 if dark else 1)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(folder))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("dom.quotaManager.temporaryStorage.fixedLimit", storage_kb or -1)
    return Firefox(options, FirefoxService(tool("GECKODRIVER", "geckodriver"), popen_kw=dict(APART)))


def narrow(browser: Chrome | Firefox, width: int, height: int):
    """No window can be made as narrow as a phone, but its viewport can."""
    browser.browsing_context.set_viewport(
        context=browser.current_window_handle, viewport={"width": width, "height": height}
    )
