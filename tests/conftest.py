import os
import shutil
from itertools import product
from pathlib import Path

import pytest

if "PYTEST_XDIST_WORKER" in os.environ:  # each worker has a core, on which a second thread would only spin
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def data_dir():
    """The public data sets, which are not part of the repository."""
    if not os.environ.get("GPR_DATA"):
        pytest.skip("GPR_DATA does not name the folder of public data sets")
    return Path(os.environ["GPR_DATA"])


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Tab:
    """A browser's tab, used as a person would use it: with real keys and a real pointer."""

    def __init__(self, driver, url, size):
        driver.switch_to.new_window("window")
        self.driver, self._handle = driver, driver.current_window_handle
        self.resize(*size)
        self.open(url)

    def open(self, url=None):
        """Or with no `url`, reload."""
        self._front().get(url) if url else self._front().refresh()
        self.run("""window.problems = [];
            addEventListener("error", ({ message }) => problems.push(message));
            addEventListener("unhandledrejection", ({ reason }) => problems.push(String(reason)));""")

    def resize(self, width, height):
        """To this size inside its frame."""
        frame = self.js("[outerWidth - innerWidth, outerHeight - innerHeight]")
        self._front().set_window_size(width + frame[0], height + frame[1])

    def run(self, script, *values):
        """It may await, and has the values as `args`."""
        return self._front().execute_script(
            f"return (async (...args) => {{{script}}})(...arguments)", *values
        )

    def js(self, expression, *values):
        return self.run(f"return {expression};", *values)

    def until(self, expression, *values):
        self.run(f"while (!({expression})) await new Promise((resolve) => setTimeout(resolve, 15));", *values)

    def texts(self, selector):
        return self.js("[...document.querySelectorAll(args[0])].map((node) => node.textContent)", selector)

    def shows(self, selector, text):
        """Waits for that text."""
        self.until("document.querySelector(args[0])?.textContent.includes(args[1])", selector, text)

    def press(self, key):
        """A character, a name in Selenium's `Keys`, or such as `SHIFT+RIGHT`."""
        from selenium.webdriver import Keys

        keys, actions = (
            [getattr(Keys, name, name) for name in key.split("+") if name] or ["+"],
            self._actions(),
        )
        for one in keys:
            actions.key_down(one)
        for one in reversed(keys):
            actions.key_up(one)
        actions.perform()

    def type(self, text):
        self._actions().send_keys(text).perform()

    def click(self, target, count=1):
        """On a selector's element, or on a point of the window."""
        if isinstance(target, str):
            target = self.run(
                """const node = document.querySelector(args[0]);
                node.scrollIntoView({ block: "nearest" });
                const { x, y, width, height } = node.getBoundingClientRect();
                return [x + width / 2, y + height / 2];""",
                target,
            )
        pointer = (actions := self._actions()).w3c_actions.pointer_action.move_to_location(
            *map(round, target)
        )
        if count > 1 and self.driver.name == "chrome":
            # Its driver counts clicks by the clock, and on a busy machine would make two single ones.
            actions.perform()
            where = {"x": round(target[0]), "y": round(target[1]), "button": "left"}
            for clicks, kind in product(range(1, count + 1), ("mousePressed", "mouseReleased")):
                event = {"type": kind, "clickCount": clicks, **where}
                self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)
            return
        for _ in range(count):
            pointer.pointer_down().pause(0.01).pointer_up().pause(0.1 * (count > 1))
        actions.perform()

    def drag(self, first, *points):
        pointer = (actions := self._actions()).w3c_actions.pointer_action
        pointer.move_to_location(*map(round, first)).pointer_down()
        for point in points:
            pointer.move_to_location(*map(round, point))
        pointer.pointer_up()
        actions.perform()

    def close(self):
        """Gives its scripts' errors, and what it loaded from elsewhere."""
        problems = self.js("""[...problems, ...performance.getEntriesByType("resource")
            .map(({ name }) => name)
            .filter((name) => /^http/.test(name) && !name.startsWith(location.origin))]""")
        self.driver.close()
        self.driver.switch_to.window(self.driver.window_handles[0])
        self.driver.front = None
        return problems

    def _front(self):
        if getattr(self.driver, "front", None) != self._handle:
            self.driver.switch_to.window(self._handle)
            self.driver.front = self._handle
        return self.driver

    def _actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self._front(), duration=0)


def start_browser(name):
    """Stock Chromium or Firefox with no window. The drivers are named, so Selenium downloads none."""
    webdriver = pytest.importorskip("selenium.webdriver")
    programs = ("chromium", "chromedriver") if name == "chromium" else ("firefox-esr", "geckodriver")
    if not all(paths := list(map(shutil.which, programs))):
        pytest.skip(f"{' or '.join(programs)} is not installed")
    if name == "chromium":
        options, service, start = webdriver.ChromeOptions(), webdriver.ChromeService, webdriver.Chrome
        options.arguments.extend(["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"])
    else:
        options, service, start = webdriver.FirefoxOptions(), webdriver.FirefoxService, webdriver.Firefox
        options.add_argument("-headless")
    options.binary_location = paths[0]
    return start(options, service(paths[1]))


@pytest.fixture(scope="session")
def drivers():
    started = {}
    yield started
    for driver in started.values():
        driver.quit()


@pytest.fixture(params=["chromium", "firefox"])
def open_tab(request, drivers):
    """Gives a `Tab` on a URL, in each browser in turn. No tab may have an error or load from elsewhere."""
    if request.param not in drivers:
        drivers[request.param] = start_browser(request.param)
    tabs = []

    def opened(url, size=(1280, 640)):
        tabs.append(Tab(drivers[request.param], url, size))
        return tabs[-1]

    yield opened
    assert [problem for tab in tabs for problem in tab.close()] == []
