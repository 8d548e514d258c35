"""What a user does in the browser."""

import os

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from .support import until

PASSWORD = "a long test password"


def submit(page, text):
    page.get_by_label("Your text").fill(text)
    page.get_by_role("button", name="Score and save").click()


def save(page, site, text):
    page.goto(site.url)
    submit(page, text)
    expect(page.get_by_role("status")).to_contain_text("words scored")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, role, name):
    with page.expect_download() as download:
        page.get_by_role(role, name=name).click()
    return download.value.path().read_bytes()


def check_access(page):
    """Check the page's accessibility with axe, in dark on a phone and in light at desktop width."""
    if "[several]" in os.environ.get("PYTEST_CURRENT_TEST", ""):  # the same test checks the same page on one machine
        return
    for scheme, width in [("dark", 360), ("light", 1280)]:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        until(lambda: page.evaluate("!document.getAnimations().length"))  # colours may be fading
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def sign_in(page, site, name, superuser=False):
    site.shell(
        f"user = User.objects.create_user('{name}', password='{PASSWORD}', is_staff=True, is_superuser={superuser});"
        "user.groups.add(Group.objects.get(name='Reviewers'))"
    )
    page.goto(f"{site.url}/admin/predictor/submission/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
