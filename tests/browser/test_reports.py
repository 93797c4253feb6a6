"""What the commands' pages say, and how they fit a phone, a desk and paper."""

import base64
import contextlib
import functools
import html
import importlib
import re
from pathlib import Path

import numpy as np
import pytest

from svmproblems.exchange import Answer, write_answer, write_case
from verify import suite
from verify.diagnosis.updates import sgs_admm
from verify.mutants import trials

LONG_NAME = "x" * 141 + ".txt"
MARKUP = "<i>price</i> in $ & {x}$"
GROUP = "patients of the treatment group"
PHONE, DESK, PAPER = 390, 1280, 680
COMMANDS = {
    "stopped": "compare iris --sgs-max-iterations 5",
    "own": "compare mine.csv --label kind --time-limit 0 --proof proof.json",
    "flat": "compare iris --model s3vm --penalty l1 --c2 0",
    "marks": "check case.json class",
    "solver": "check --solver ones.py:solve --model l01 --paper-only",
    "wrong": "check case.json trace.npz",
    "reproduce": "reproduce 2circles --trials 1 --only defaults --journal journal",
}
# The cells that stick out of the window, or are squeezed to a letter or two a line.
UNREADABLE = """() => [...document.querySelectorAll("td, h1, h2, p, li")].filter(cell => {
    const box = cell.getBoundingClientRect(), letters = cell.innerText.length;
    const squeezed = letters > 20 && box.width < 50;
    const sticksOut = box.right > innerWidth || cell.scrollWidth > cell.clientWidth + 1;
    return box.height > 0 && (squeezed || sticksOut);
}).map(cell => cell.innerText)"""


def write_inputs():
    case = suite.case("subproblem_small_sigma")
    write_case("case.json", case)
    trace = trials.trace(case, sgs_admm.THRESHOLD.formulas)
    write_answer("trace.npz", case.problem, Answer(None, trace=trace))
    w = trials.reference_answer(case).coefficients
    Path("class").mkdir()
    for number in range(10):
        np.savetxt(f"class/right{number}.txt", w)
    for number in range(8):
        Path(f"class/blank{number}.txt").write_text("I ran out of time")
    np.savetxt(f"class/{LONG_NAME}", -w)
    np.savetxt("class/rounded.txt", w.round(3))
    write_answer("class/traced.npz", case.problem, Answer(-w, trace=trace))
    Path("class/.DS_Store").write_bytes(b"\0\0\0\1Bud1")
    Path("ones.py").write_text("def solve(X):\n    return [1.0] * (X.shape[1] + 1)\n")
    # One row in ten is in the class that its height speaks against.
    kinds = [f"{GROUP} {'AB'[(k >= 30) != (k % 10 == 5)]}" for k in range(60)]
    rows = [f"{140 + k},{k * k % 11},{kind}" for k, kind in enumerate(kinds)]
    Path("mine.csv").write_text("\n".join([f"Höhe (cm),{MARKUP},kind", *rows]), "utf-8")


@pytest.fixture(scope="module")
def visits(driver, chromium, tmp_path_factory):
    """Each command runs once, when its page is first wanted."""
    folder = tmp_path_factory.mktemp("reports")
    with contextlib.chdir(folder):
        write_inputs()

    @functools.cache
    def visit(name):
        command, *words = COMMANDS[name].split()
        with contextlib.chdir(folder):
            main = importlib.import_module(f"verify.{command}").COMMAND.main
            assert main([*words, "--html", f"{name}.html"]) != 2
        return driver.Visit.open(chromium, (folder / f"{name}.html").as_uri())

    return visit


@pytest.fixture
def page(visits):
    def shown(name, width=DESK):
        page = visits(name).page
        page.emulate_media(media="print" if width == PAPER else "screen")
        page.set_viewport_size({"width": width, "height": 800})
        return page

    return shown


def words_in(page, title):
    """The texts of the first picture whose title starts so."""
    source = page.locator(f'img[alt^="{title}"]').first.get_attribute("src")
    svg = base64.b64decode(source.partition(",")[2]).decode()
    return [html.unescape(text) for text in re.findall(r">([^<]+)</text>", svg)]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_row_can_be_read_on_a_phone_a_desk_and_paper(name, page, visits):
    for width in (PHONE, DESK, PAPER):
        shown = page(name, width)
        assert shown.evaluate(UNREADABLE) == []
        assert shown.evaluate("document.documentElement.scrollWidth") <= width
    assert shown.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert (visits(name).errors, visits(name).outside) == ([], [])


@pytest.mark.parametrize("name", COMMANDS)
def test_a_page_says_what_it_is_in_good_words(name, page):
    text = page(name).inner_text("body")
    assert "A pass " in page(name).inner_text("header")
    assert re.search(r"(Sun and Qu \(2022\)|Yang and Gao \(2024\)), \w+ .* doi:10\.", text)
    assert not re.findall(r"(?<![\d,.])1 (?:iteration|step|check|fit)s|\b0\.000\b|newton", text)


def test_each_equation_is_marked_with_its_paper(page):
    s3vm, zero_one = page("stopped").locator("section").all_inner_texts()
    assert re.search(r"\(SQ\s18\)", s3vm)
    assert re.search(r"\(YG\s22\)", zero_one)
    assert "YG" not in s3vm
    assert "SQ" not in zero_one


def test_marks_count_students_come_first_and_lead_to_their_details(page):
    shown = page("marks")
    assert shown.inner_text("h1") == "✗ FAIL: 10 pass, 11 fail, 1 skipped"
    assert shown.locator("header li").count() == 0
    assert shown.locator("main > :first-child").get_attribute("id") == "marks"
    rows = shown.locator("#marks tr:has(a)").all()
    assert len(rows) == 21
    for row in rows:
        details = shown.locator(row.locator("a").get_attribute("href"))
        assert row.locator("a").inner_text() in details.locator("h2").inner_text()
        heading, first_audit = details.locator(".verdict").all_inner_texts()[:2]
        assert heading == first_audit == row.locator(".verdict").inner_text()
    shown.locator("#marks a", has_text="traced.npz").click()
    assert "a threshold without 1/σ" in shown.locator(":target .diagnosis").all_inner_texts()[1]


def test_a_solver_is_marked_by_its_cases(page):
    shown = page("solver")
    failed = shown.locator("#marks .fail").count()
    assert failed > 0
    assert f"{failed} fail" in shown.inner_text("h1")
    assert "the solver ones.py:solve" in shown.inner_text("header")


def test_the_diagnosis_is_in_the_top_box(page):
    diagnosis = page("wrong", PHONE).locator("header .diagnosis", has_text="without 1/σ")
    box = diagnosis.bounding_box()
    assert box["y"] + box["height"] < 800


def test_a_stopped_run_is_said_to_be_stopped_and_marked_in_the_chart(page):
    shown = page("stopped")
    assert "sGS-ADMM was stopped after 5 iterations" in shown.inner_text("header")
    assert "the solver converged" not in shown.inner_text("body")
    marked = [text for text in words_in(shown, "Time") if "stopped" in text]
    assert [text.partition(", ")[2] for text in marked] == ["stopped after 5 iterations"]


def test_tables_and_pictures_count_the_same_nonzeros(page):
    shown = page("stopped")
    for solver, picture in (("fast solver", "Q, b and c"), ("LP finish", "Weights")):
        row = shown.locator(".wide tr", has_text=solver).first
        count = row.locator('[data-label="nonzeros"]').inner_text()
        assert f": {count} of " in shown.locator(f'img[alt^="{picture}"]').get_attribute("alt")


def test_a_picture_has_her_units_her_names_and_her_wrong_rows(page):
    shown = page("own")
    words = words_in(shown, "The surface")
    assert {"Höhe (cm)", MARKUP, "140", "200"} <= set(words)
    assert sorted(text[-1] for text in words if text.startswith("labeled")) == ["A", "B"]
    error = shown.locator(".wide tr", has_text="fast solver").first.locator('[data-label$="error"]')
    wrong = round(float(error.inner_text().rstrip("%")) / 100 * 50)
    assert wrong > 0
    assert f"wrong: {wrong} of 50 unlabeled" in words


def test_a_change_by_rounding_is_drawn_flat(page):
    words = words_in(page("flat"), "F by DCA step")
    assert any(re.fullmatch(r"F changes by only \S+e-\d+", text) for text in words)
    assert max(len(text) for text in words if re.fullmatch(r"[\d.]+", text)) <= 6


def test_a_proved_verdict_is_marked(page):
    proved = page("own").locator(".subject:has(.proved) strong").all_inner_texts()
    assert proved == ["DCA with the fast solver", "The answer"]
    assert page("stopped").locator(".proved").count() == 0


def test_figure_2_has_the_same_names_in_its_formula_and_on_its_axes(page):
    shown = page("reproduce")
    formula = shown.locator("section", has_text="Figure 2").first.locator("p").inner_text()
    axes = {text for text in words_in(shown, "The surface") if re.fullmatch(r"x\d", text)}
    assert set(re.findall(r"x\d", formula)) == axes == {"x1", "x2"}
