"""The lesson in a real browser, on one server and one page. Every wait is for an event."""

import base64
from xml.etree import ElementTree

import psutil
import pytest

from tests.lesson_cases import EXHIBITS

HEIGHT, PRICE = "Höhe (cm)", "<i>price</i> in $ & {x}$"
GROUP = "the patients of treatment group "
MOVES = [
    ("penalty", "lam1", "ArrowRight", "slope 1.5"),
    ("unlabeled-loss", "f", "Home", "class −1"),
    ("majorant", "step", "ArrowRight", "-1 → 0."),
    ("fit", "step", "Home", "Step 0"),
    ("sgs-admm", "sigma", "Home", "has not converged"),
    ("two-starts", "second", "Home", "same end"),
    ("critical", "slope", "End", "moves to w = 1.6"),
    ("constant", "band", "ArrowDown", "It separates the rows"),
    ("losses", "delta", "End", "δ = 2"),
    ("prox", "v", "End", "given up"),
    ("outlier", "distance", "Home", "hinge line by 0°"),
    ("cycling", "sigma", "ArrowDown ArrowDown ArrowDown ArrowDown", "gives up all 24 rows"),
    ("largest-step", "t", "End", "is above t*"),
    ("misprint", "sigma", "End", "the two formulas are the same"),
    ("own", "rho", "ArrowRight", "With ρ = 0 it takes"),
    ("penalties", "choice", "ArrowDown", "With log the fit keeps"),
]
# The formulas that are wider than their column, or that run into their label.
TOO_WIDE = """() => [...document.querySelectorAll("marimo-tex")].filter((tex) => {
    const root = tex.shadowRoot ?? tex, column = tex.closest(".lesson-part");
    const parts = [...root.querySelectorAll(".katex-html > [class$=base]")];
    const right = parts.at(-1).getBoundingClientRect().right;
    const label = root.querySelector(".katex-html > [class$=tag]")?.getBoundingClientRect().left;
    return right > (label ?? column.getBoundingClientRect().right + 1);
}).map((tex) => tex.textContent)"""


def write_table(folder):
    rows = [
        f"{150 + 5 * (k % 7) + k / 9},{k % 5},{k * k % 11},{GROUP}{'AB'[k % 7 > 3 or k % 9 == 0]}"
        for k in range(60)
    ]
    text = "\n".join([f"{HEIGHT},{PRICE},third,kind", *rows])
    (folder / "mine.csv").write_text(text, encoding="utf-8")
    return str(folder / "mine.csv")


def assert_clean(visit):
    visit.page.wait_for_function("[...document.images].every(image => image.complete)")
    assert visit.page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert (visit.errors, visit.outside) == ([], [])


def assert_on_loopback(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def words_in_picture(visit, name):
    source = visit.exhibit(name).locator("img").get_attribute("src")
    tree = ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
    return [node.text for node in tree.iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture(scope="module")
def opened(driver, chromium, tmp_path_factory):
    with driver.lesson(write_table(tmp_path_factory.mktemp("data"))) as (address, server):
        visit = driver.Visit.open(chromium, address)
        visit.wait_until_whole()
        yield visit
        assert_on_loopback(server)
        visit.page.close()
    assert server.returncode == 0


@pytest.fixture
def visit(opened):
    opened.page.set_viewport_size({"width": 1280, "height": 720})
    yield opened
    assert_clean(opened)


def test_a_control_in_each_exhibit_changes_its_result(visit):
    assert {move[0] for move in MOVES} == set(EXHIBITS) - {"task"}
    for exhibit, key, buttons, expected in MOVES:
        assert expected not in visit.exhibit(exhibit).inner_text()
        for button in buttons.split():
            visit.press(exhibit, key, button)
        visit.exhibit(exhibit).get_by_text(expected).wait_for()


def test_the_contents_lead_to_the_scenes_and_the_papers_are_named(visit):
    page = visit.page
    titles = page.locator(".lesson-part ol").first.locator("a").all_inner_texts()
    assert page.locator("h2").all_inner_texts() == [f"{k}. {t}" for k, t in enumerate(titles, 1)]
    page.get_by_role("link", name="Find the bug", exact=True).click()
    page.wait_for_function(
        "Math.abs(document.getElementById('scene-7').getBoundingClientRect().y) < 99"
    )
    assert all(name in page.inner_text("body") for name in ("Sun and Qu", "Yang and Gao"))


def test_every_formula_is_set_and_fits_a_tablet(visit):
    visit.page.set_viewport_size({"width": 768, "height": 1024})
    assert visit.page.locator(".katex-display").count() >= 15
    assert visit.page.locator(".katex-error").count() == 0
    assert not any(raw in visit.page.inner_text("body") for raw in ("$$", "\\col", "]{"))
    assert visit.page.evaluate(TOO_WIDE) == []
    visit.page.set_viewport_size({"width": 390, "height": 800})
    assert visit.page.evaluate(TOO_WIDE), "the measure sees nothing"


def test_her_data_is_drawn_in_her_units_with_her_names_and_its_errors(visit):
    assert f"2. {PRICE}" in visit.control("fit", "across").inner_text()
    words = words_in_picture(visit, "fit")
    assert {HEIGHT, PRICE, "160", "180"} <= set(words)
    assert [word[-1] for word in words if word.startswith("labeled the")] == ["A", "B"]
    assert any(word.startswith("wrong: ") and word.endswith("of 50 unlabeled") for word in words)


def test_scene_three_fits_a_projector_and_a_weight_keeps_the_step(visit):
    visit.press("fit", "source", "ArrowDown")
    visit.press("fit", "step", "End")
    visit.press("fit", "step", "Home")
    visit.press("fit", "step", "ArrowRight")
    visit.press("fit", "step", "ArrowRight")
    visit.press("fit", "c2", "ArrowRight")
    said = visit.exhibit("fit").inner_text()
    assert "Step 2:" in said
    assert "The two solvers agree." in said
    top = visit.control("fit", "source").bounding_box()["y"]
    table = visit.exhibit("fit").locator("table").bounding_box()
    assert table["y"] + table["height"] - top <= 720
    value = visit.page.locator('[data-control="fit.c2"]').get_by_text("0.05", exact=True)
    assert value.evaluate("shown => parseFloat(getComputedStyle(shown).fontSize)") >= 14


def test_a_typed_decomposition_starts_where_it_is_clicked(visit):
    own = visit.exhibit("own")
    for text, expected in [
        ("print(1)", "“print” is unknown"),
        ("-x^4", "g is not convex"),
        ("x^4/4 + 2y^2", "From w = ("),
    ]:
        visit.enter("own", "g", text)
        own.get_by_text(expected).wait_for()
    visit.click("own", 0.45, 0.2)
    own.get_by_text("From w = (−2.").wait_for()
    assert "at w = (−1.73, 0)" in own.inner_text()


def test_the_handout_is_one_file_with_the_settings_on_the_screen(visit, driver, chromium, tmp_path):
    visit.press("penalty", "lam", "End")
    with visit.page.expect_download() as download:
        visit.page.get_by_text("Save as a handout").click()
    download.value.save_as(path := tmp_path / "handout.html")
    handout = driver.Visit.open(chromium, path.as_uri())
    assert "cap λ: 2.4" in handout.exhibit("penalty").inner_text()
    for live, saved in [("h2", "h2"), ("[data-exhibit] img", "img"), ("marimo-tex", "math")]:
        assert handout.page.locator(saved).count() == visit.page.locator(live).count()
    assert words_in_picture(handout, "fit") == words_in_picture(visit, "fit")
    assert handout.page.locator("script, link").count() == 0
    assert_clean(handout)


def test_the_editor_opens_a_working_copy_with_the_students_data(driver, chromium, tmp_path):
    with driver.lesson("--edit", write_table(tmp_path), folder=tmp_path) as (address, server):
        visit = driver.Visit.open(chromium, address)
        visit.wait_until_whole()
        assert "yours: mine.csv" in visit.control("fit", "source").inner_text()
        visit.control("penalty", "lam").scroll_into_view_if_needed()  # editors are drawn on sight
        visit.page.locator(".cm-editor", has_text="page.show(terms.PENALTY").wait_for()
        assert_clean(visit)
        assert_on_loopback(server)
        visit.page.close()
    assert (tmp_path / "svmverify_lesson.py").is_file()
