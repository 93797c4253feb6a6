"""Start the lesson on loopback and drive it with Chromium, for its benchmark and its tests."""

import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Locator, Page, Route, sync_playwright

# Generous, because the first start compiles the solvers, perhaps on a busy machine.
PATIENCE_SECONDS = 240
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Resolves to the milliseconds from the user's action until the new picture is ready to paint.
_WATCH = """([name, patience]) => {
    const find = () => document.querySelector(`[data-exhibit="${name}"]`);
    const seen = (shown) => [shown.textContent, shown.querySelector("img")?.getAttribute("src")];
    const before = seen(find());
    let acted;
    const note = () => { acted ??= performance.now(); };
    for (const action of ["keydown", "pointerdown"])
        document.addEventListener(action, note, {capture: true, once: true});
    window.answered = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`${name} did not change`)), patience);
        const look = () => {
            const now = find(), image = now?.querySelector("img");
            const changed = now && seen(now).some((part, k) => part !== before[k]);
            const ready = changed && (!image || image.complete);
            if (ready) resolve(performance.now() - acted); else setTimeout(look, 10);
        };
        look();
    });
}"""


@contextmanager
def lesson(*words: str, folder: Path | None = None) -> Iterator[tuple[str, subprocess.Popen]]:
    """Run the command, and give the address that it prints."""
    command = [sys.executable, "-u", "-m", "verify.lesson", "--no-browser", *words]
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w") as log:
        server = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=folder or scratch
        )
        try:
            yield _address(server, Path(log.name)), server
        finally:
            server.send_signal(signal.SIGINT)
            try:
                server.wait(30)
            finally:
                server.kill()
                server.wait()


def _address(server: subprocess.Popen, log: Path) -> str:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"http://\S+access_token=[\w-]+(?=\s)", log.read_text("utf-8")):
            with suppress(OSError):
                socket.create_connection(("127.0.0.1", urlsplit(found[0]).port or 80)).close()
                return found[0]
        time.sleep(0.1)
    raise RuntimeError(f"the lesson did not start:\n{log.read_text('utf-8')}")


@contextmanager
def chromium(executable: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_QUIET)


@dataclass
class Visit:
    """A page 1280 pixels wide. A request to any other origin is recorded and never sent."""

    page: Page
    errors: list[str] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)

    @classmethod
    def open(cls, browser: Browser, address: str) -> "Visit":
        visit = cls(page := browser.new_page(viewport={"width": 1280, "height": 800}))
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.on("pageerror", lambda error: visit.errors.append(str(error)))
        page.on("console", lambda said: visit.errors.extend([said.text] * (said.type == "error")))
        scheme, host = urlsplit(address)[:2]
        own = f"{scheme}://{host}" if host else address
        page.route(re.compile(f"^(?!{re.escape(own)}([/?]|$))"), visit._refuse)
        page.goto(address)
        return visit

    def _refuse(self, route: Route) -> None:
        self.outside.append(route.request.url)
        route.abort()

    def wait_until_whole(self) -> None:
        self.page.locator("[data-lesson-end]").wait_for(state="attached")

    def exhibit(self, name: str) -> Locator:
        return self.page.locator(f'[data-exhibit="{name}"]')

    def control(self, exhibit: str, key: str) -> Locator:
        holder = self.page.locator(f'[data-control="{exhibit}.{key}"]')
        return holder.locator("[role=slider], select, input[type=text]")

    def press(self, exhibit: str, key: str, button: str) -> float:
        """Press a key on a control, wait for the exhibit to change, and give the milliseconds."""
        self.exhibit(exhibit).scroll_into_view_if_needed()
        self.control(exhibit, key).focus()
        return self._answer(exhibit, lambda: self.page.keyboard.press(button))

    def enter(self, exhibit: str, key: str, text: str) -> float:
        self.control(exhibit, key).fill(text)
        return self.press(exhibit, key, "Enter")

    def click(self, exhibit: str, across: float, down: float) -> float:
        """Click the picture at these shares of its width and height."""
        picture = self.exhibit(exhibit).locator("img")
        width, height = picture.evaluate("image => [image.width, image.height]")
        x, y = across * width, down * height
        return self._answer(exhibit, lambda: picture.click(position={"x": x, "y": y}))

    def _answer(self, exhibit: str, act: Callable[[], None]) -> float:
        self.page.evaluate(_WATCH, [exhibit, 1000 * PATIENCE_SECONDS])
        act()
        return float(self.page.evaluate("window.answered"))
