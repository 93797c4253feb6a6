"""A report in a real browser. Every wait is for an event, never for a time."""

from verify.commands.compare import COMMAND as COMPARE

NAME = "<i>price</i> in $ & {x}$"


def write_table(folder):
    rows = [f"{k % 7 + k / 9},{k % 5},{k * k % 11},{'ab'[k % 7 > 3]}" for k in range(60)]
    (folder / "mine.csv").write_text("\n".join([f"{NAME},second,third,kind", *rows]))
    return str(folder / "mine.csv")


def assert_clean(visit):
    visit.page.wait_for_function("[...document.images].every(image => image.complete)")
    assert visit.page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert (visit.errors, visit.outside) == ([], [])


def test_a_report_opens_from_a_file_and_fits_the_window(driver, chromium, tmp_path):
    path = tmp_path / "report.html"
    assert COMPARE.main([write_table(tmp_path), "--label", "kind", "--html", str(path)]) == 0
    visit = driver.Visit.open(chromium, path.as_uri())
    assert "PASS" in visit.page.locator("h1").inner_text()
    assert visit.page.locator("img").count() >= 5
    assert visit.page.evaluate("document.documentElement.scrollWidth") <= 1280
    assert_clean(visit)


def test_the_watch_on_errors_and_other_origins_works(driver, chromium, tmp_path):
    path = tmp_path / "page.html"
    (tmp_path / "other.css").touch()
    path.write_text('<link rel="stylesheet" href="other.css"><script>console.error("no")</script>')
    visit = driver.Visit.open(chromium, path.as_uri())
    assert "no" in visit.errors
    assert visit.outside == [(tmp_path / "other.css").as_uri()]
