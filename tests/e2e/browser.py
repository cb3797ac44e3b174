"""Headless Chromium, which can reach nothing but 127.0.0.1."""

import shutil

from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        # Its sandbox does not start in a container, and it only ever sees our own pages.
        for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu",
                     "--disable-background-networking", "--disable-component-update",
                     "--no-proxy-server", "--lang=en-US",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
            options.add_argument(flag)
        options.ignore_local_proxy_environment_variables()
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)

    def set_size(self, width, height=900):
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def until(self, condition):
        passing = NoSuchElementException, StaleElementReferenceException
        return WebDriverWait(self, 60, 0.05, passing).until(lambda _: condition())

    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def text(self):
        return self.one("main").text

    def await_text(self, text):
        try:
            self.until(lambda: text in self.text())
        except Exception as error:
            raise AssertionError(f"{text!r} never appeared in {self.text()!r}") from error

    def press(self, title):
        """Clicks the button or link with this text, once it shows."""
        def click():
            path = f"//*[self::button or self::a][normalize-space()='{title}']"
            shown = [one for one in self.find_elements(By.XPATH, path) if one.is_displayed()]
            return shown and not shown[0].click()
        self.until(click)

    def overflows(self):
        return self.execute_script(
            "const page = document.documentElement; return page.scrollWidth > page.clientWidth")

    def faults(self):
        """What scripts threw or the page's policy blocked since the last call."""
        return [entry["message"] for entry in self.get_log("browser")
                if entry["source"] != "network"]
