"""How soon each control of the lesson answers: `python -m benchmarks.lesson [--cpu]`.

In Chromium, from the key press to the new picture. With --cpu, the processor time that the server
spent instead, which is steadier on a busy machine.
"""

import argparse
import shutil
import statistics
import sys
from collections.abc import Callable
from functools import partial

import psutil

from benchmarks import browser

_MOVES = 3
_TYPED = ("w^4/4 + |w|", "x^2 + y^2 + |x - y|", "sqrt(1 + x^4 + y^4) + log(e^x + e^y)")
_CLICKS = ((0.5, 0.2), (0.6, 0.5), (0.45, 0.6))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("only", nargs="*", metavar="EXHIBIT", help="such as fit (default: all)")
    arguments = parser.parse_args()
    executable = shutil.which("chromium") or sys.exit("this needs chromium on the PATH")
    with browser.lesson() as (address, server), browser.chromium(executable) as chromium:
        visit, process = browser.Visit.open(chromium, address), psutil.Process(server.pid)
        visit.wait_until_whole()
        visit.page.wait_for_timeout(2000)

        def timed(move: Callable[[], float]) -> float:
            visit.page.wait_for_timeout(300)
            before, waited = sum(process.cpu_times()[:2]), move()
            return 1000 * (sum(process.cpu_times()[:2]) - before) if arguments.cpu else waited

        controls = visit.page.locator("[data-control]").all()
        names = dict.fromkeys(str(each.get_attribute("data-control")) for each in controls)
        everything = []
        for name in [*names, "own.click"]:
            exhibit, key = name.split(".")
            if arguments.only and exhibit not in arguments.only:
                continue
            times = [timed(move) for move in _moves(visit, exhibit, key)]
            everything += times
            print(f"{name:22} " + " ".join(f"{time:4.0f}" for time in times), flush=True)
    median, slowest = statistics.median(everything), max(everything)
    print(f"{len(everything)} moves: median {median:.0f} ms, slowest {slowest:.0f} ms")


def _moves(visit: browser.Visit, exhibit: str, key: str) -> list[Callable[[], float]]:
    """A few moves to new values, towards the control's farther end, and then back again."""
    if key == "click":
        return [partial(visit.click, exhibit, *place) for place in _CLICKS]
    control = visit.control(exhibit, key)
    if control.get_attribute("type") == "text":
        return [
            partial(visit.enter, exhibit, key, text) for text in (*_TYPED, control.input_value())
        ]
    place, last, on, back, is_menu = control.evaluate(
        """control => control.options
            ? [control.selectedIndex, control.length - 1, "ArrowDown", "ArrowUp", true]
            : [+control.ariaValueNow, +control.ariaValueMax, "ArrowRight", "ArrowLeft", false]"""
    )
    if place > last - place:
        on, back = back, on
    moves = min(last if is_menu else _MOVES, max(place, last - place))
    return [partial(visit.press, exhibit, key, each) for each in [on] * moves + [back] * moves]


if __name__ == "__main__":
    main()
