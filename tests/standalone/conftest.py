"""Opens standalone pages from disk in Chromium, and checks that they are well behaved."""

import itertools

import pytest

from tests.support.pages import shows

# Records any breach of the page's content security policy as an error.
POLICY_SPY = """addEventListener("securitypolicyviolation", (event) => {
    throw new Error(`blocked by ${event.violatedDirective}`);
});"""


@pytest.fixture
def publish(tmp_path):
    """Return a function that saves a world as a new page, and returns the page's address."""
    numbers = itertools.count()

    def publish(world):
        path = tmp_path / f"page-{next(numbers)}.html"
        world.save(path)
        return path.as_uri()

    return publish


@pytest.fixture
def new_tab(browser):
    """Yield a function that opens a tab. No page may raise an error, or request anything more."""
    problems = []

    def note_request(request):
        if not request.is_navigation_request() and not request.url.startswith("data:"):
            problems.append(request.url)

    def new_tab(width=1100, height=700, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", note_request)
        page.add_init_script(POLICY_SPY)
        return page

    yield new_tab
    for context in browser.contexts:
        context.close()
    assert not problems


@pytest.fixture
def open_page(publish, new_tab):
    """Return a function that publishes a world, and opens its page."""

    def open_page(world, **options):
        page = new_tab(**options)
        page.goto(publish(world))
        shows(page, rule=world.rule)
        return page

    return open_page
