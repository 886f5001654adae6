import json
import os
import shutil

import pytest
from helpers import need


@pytest.fixture
def browser(tmp_path):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = str(need(shutil.which("chromium")))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync window-size=1280,1000"
    for flag in flags.split() + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_experimental_option(
        "prefs", {"download.default_directory": str(tmp_path / "saved")}
    )
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.ChromeService(str(need(shutil.which("chromedriver"))))
    with webdriver.Chrome(options, service) as driver:
        yield driver
        assert driver.get_log("browser") == []
        logged = (
            json.loads(entry["message"])["message"] for entry in driver.get_log("performance")
        )
        urls = [
            m["params"]["request"]["url"]
            for m in logged
            if m["method"] == "Network.requestWillBeSent"
        ]
        assert urls and not [url for url in urls if url.startswith(("http", "ws"))]
