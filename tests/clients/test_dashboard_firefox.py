"""The main paths in stock Firefox. Playwright can drive only its own build, so these use Mozilla's Marionette."""

import json
import shutil
from urllib.parse import quote

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from benchmarks.harness import free_port

# With no proxy and no names resolved, only an address such as the test server's can be reached.
OFFLINE = {
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
}
FIRST_CELL = 'input[data-row="0"][data-column="0"]'


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def open(self, address):
        self.driver.navigate("about:blank")
        self.driver.navigate(address)

    def press(self, selector, *keys):
        self.find(selector).send_keys(*keys)

    def shows(self, answer):
        script = "return document.body.dataset.state === 'done' && document.getElementById('summary').textContent"
        Wait(self.driver, timeout=30).until(
            lambda driver: driver.execute_script(script) == answer["summary"], message=answer["summary"]
        )


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    assert path, "install Firefox"
    folder = tmp_path_factory.mktemp("firefox")
    driver = Marionette(bin=path, port=free_port(), headless=True, prefs=OFFLINE, gecko_log=str(folder / "log"))
    try:
        driver.start_session()
        driver.timeout.implicit = 30
        yield Firefox(driver)
    finally:
        driver.cleanup()


def test_an_example_a_key_undo_redo_a_reload_a_link_and_a_chart(firefox, url, ask):
    firefox.open(url)
    firefox.find('#example option[value="Meta-analysis"]').click()
    studies = [{"estimate": each, "se": se} for each, se in [(0.42, 0.18), (0.11, 0.14), (0.35, 0.21), (0.28, 0.1)]]
    data = {"type": "meta_analysis", "measure": "smd", "studies": studies}
    before = ask({"data": data})
    firefox.shows(before)

    cell = 'input[id$="/3/se"]'
    firefox.press(cell, "9")
    after = ask({"data": data | {"studies": [*studies[:3], {"estimate": 0.28, "se": 0.19}]}})
    assert after["summary"] != before["summary"]
    firefox.shows(after)
    firefox.press(cell, Keys.CONTROL, "z")
    firefox.shows(before)
    assert firefox.find(cell).get_property("value") == "0.1"
    firefox.find("#redo").click()
    firefox.shows(after)

    firefox.driver.refresh()
    firefox.shows(after)
    firefox.open(firefox.driver.get_url())
    firefox.shows(after)
    assert firefox.find(cell).get_property("value") == "0.19"
    assert firefox.find("#output img").get_property("naturalWidth") > 200


def test_cells_copied_from_a_table_are_pasted(firefox, url, ask):
    counts = [[12, 7, 3], [5, 16, 9]]
    rows = "".join(f"<tr>{''.join(f'<td>{count}</td>' for count in row)}</tr>" for row in counts)
    firefox.open(f"data:text/html,<table>{rows}</table>")
    firefox.press("body", Keys.CONTROL, "ac")
    data = {"type": "contingency", "sampling": "joint", "table": [[1, 2], [3, 4]]}
    firefox.open(f"{url}/#{quote(json.dumps({'version': 3, 'request': {'data': data}}))}")
    firefox.shows(ask({"data": data}))
    firefox.press(FIRST_CELL, Keys.CONTROL, "v")
    firefox.shows(ask({"data": data | {"table": counts}}))
