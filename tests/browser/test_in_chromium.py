"""The harness of the browser tests."""


def test_the_watch_on_errors_and_other_origins_works(driver, chromium, tmp_path):
    path = tmp_path / "page.html"
    (tmp_path / "other.css").touch()
    path.write_text('<link rel="stylesheet" href="other.css"><script>console.error("no")</script>')
    visit = driver.Visit.open(chromium, path.as_uri())
    assert "no" in visit.errors
    assert visit.outside == [(tmp_path / "other.css").as_uri()]
