"""A standalone page on a static host, in an iframe, from the editor, and with links to drawings."""

import base64
import gzip
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

import conwaylab as life
from tests.standalone.reading import COPY_WITH, copied_cells, copied_link, copied_world
from tests.support import oracle
from tests.support.environment import SAVED
from tests.support.pages import HOOK, board, button, drag, shows

pytestmark = pytest.mark.slow

MARKUP = "</script></pre><img src=x onerror=alert(1)><!-- ${title} $rle &amp; \"' é→\u2028x"


@pytest.fixture
def host(tmp_path):
    """Serve the test's folder as a plain static host does, and yield its address."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def fragment_of(rle):
    return "rle=" + base64.urlsafe_b64encode(gzip.compress(rle.encode())).decode().rstrip("=")


def draw_hook(page):
    drag(page, (2, 1), (5, 1))
    drag(page, (5, 2), (5, 2))
    shows(page, population=5)


def test_a_link_survives_a_reload_and_can_be_sent_on(new_tab, host, tmp_path):
    board().save(tmp_path / "board.html")
    page = new_tab()
    page.goto(f"{host}/board.html?class=7b")
    shows(page, generation=0)
    draw_hook(page)
    page.keyboard.press("Space")
    page.keyboard.press("Space")
    link = copied_link(page)
    assert link == page.url and link.startswith(f"{host}/board.html?class=7b#rle=")
    page.reload()
    friend = new_tab()
    friend.goto(link)
    for each in (page, friend):
        shows(each, generation=2)
        assert copied_cells(each) == oracle.step(HOOK, 2, size=(20, 12))
        button(each, "Reset").click()
        assert copied_cells(each) == HOOK
    assert copied_link(friend) == link.removesuffix("&steps=2")
    button(friend, "Undo").click()
    button(friend, "Undo").click()  # This goes back to the board as it was published.
    shows(friend, population=0)


@pytest.mark.parametrize("rule", ["B013/S23", "LifeHistory", "WireWorld"])
def test_a_link_from_disk_keeps_an_edit_at_a_later_generation(open_page, rule):
    page = open_page(board(HOOK, rule))
    page.keyboard.press("Space")
    drag(page, (8, 8), (12, 8))
    before = copied_world(page)
    copied_link(page)
    page.reload()
    shows(page, generation=1)
    assert copied_world(page).pattern == before.pattern


def test_a_link_from_the_first_release_with_pages_still_opens(publish, new_tab):
    page = new_tab()
    page.goto(f"{publish(board())}#{(SAVED / 'page-link.txt').read_text().strip()}")
    shows(page, generation=2)
    assert copied_cells(page) == oracle.step(HOOK, 2, size=(20, 12))


@pytest.mark.parametrize(
    ("fragment", "cause"),
    [
        pytest.param(fragment, cause, id=str(number))
        for number, (fragment, cause) in enumerate(
            [
                (
                    fragment_of("x = 1, y = 1, rule = B3/S23:P20,12\no!")[:-9],
                    "damaged or cut short",
                ),
                ("rle=<script>alert(1)</script>", "damaged"),
                ("steps=1e9", "damaged"),
                (fragment_of("x = 1, y = 1, rule = B3/S23\no!"), "another rule or board"),
                (fragment_of("x = 1, y = 1, rule = B3/S23:P20,12\n30bo!"), "damaged"),
                (fragment_of("x = 1, y = 1, rule = B3/S23:P20,12\n<b>!"), "“<” among its cells"),
                (fragment_of(" " * (20 << 20)), "too large"),
                ("some-heading", ""),
            ]
        )
    ],
)
def test_a_bad_link_says_so_and_shows_the_published_cells(publish, new_tab, fragment, cause):
    page = new_tab()
    page.goto(f"{publish(board(HOOK))}#{fragment}")
    shows(page, generation=0)
    expect(page.locator("#message")).to_contain_text(cause)
    assert copied_cells(page) == HOOK


@pytest.mark.parametrize("attributes", ["", "sandbox='allow-scripts'"])
def test_an_iframe_plays_and_copies_without_the_clipboard(new_tab, host, tmp_path, attributes):
    life.World(HOOK).save(tmp_path / "hook.html")
    inner = host.replace("127.0.0.1", "localhost") + "/hook.html"  # This is another origin.
    outer = f"<input autofocus><iframe {attributes} src='{inner}' width=700 height=600>"
    (tmp_path / "outer.html").write_text(f"<link rel=icon href=data:,>{outer}")
    page = new_tab()
    page.goto(f"{host}/outer.html")
    frame = page.frame_locator("iframe")
    shows(frame, generation=0)
    expect(page.locator("input")).to_be_focused()
    button(frame, "Step").click()
    button(frame, "Copy").click()
    expect(frame.locator("#source")).to_be_focused()
    assert set(life.loads(frame.locator("#source").input_value()).pattern) == oracle.step(HOOK)
    button(frame, "Copy link").click()
    expect(frame.locator("#source")).to_have_value(f"{inner}#steps=1")
    button(frame, "Paste").click()
    frame.locator("#source").fill("9o!")
    button(frame, "Place").click()
    expect(frame.locator("#arrange")).to_be_visible()


def test_users_text_stays_text(open_page):
    table = (
        "@RULE Odd\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:none\n@NAMES\n2 </script>"
    )
    world = life.loads(f"#N <i>$title</i>\nx = 2, y = 1, rule = Odd\nAB!\n{table}")
    world.comments.append(MARKUP)
    page = open_page(world)
    assert page.title() == page.inner_text("h1") == "<i>$title</i>"
    assert page.inner_text("#about") == MARKUP.replace("\u2028", "\n")
    expect(page.locator("#palette span").last).to_have_text("</script>")
    assert page.locator("img, h1 i").count() == 0


def test_the_policy_blocks_added_scripts_and_requests(browser, publish, host):
    page = browser.new_page()
    page.goto(publish(board()))
    shows(page, generation=0)
    page.evaluate("""document.body.append(
        Object.assign(document.createElement("script"), { textContent: "window.ran = true" }))""")
    assert page.evaluate("window.ran") is None
    fetch = "address => fetch(address, { mode: 'no-cors' }).then(() => 'sent', () => 'blocked')"
    assert page.evaluate(fetch, host) == "blocked"
    page.close()


def test_a_browser_without_webassembly_says_so(browser, publish):
    page = browser.new_page()
    page.add_init_script("delete window.WebAssembly")
    page.goto(publish(board()))
    expect(page.locator("#unsupported")).to_be_visible()
    page.close()


def test_the_editor_downloads_a_page(visit, new_tab, tmp_path):
    editor = visit(board())
    draw_hook(editor)
    button(editor, "File").click()
    with editor.expect_download() as download:
        button(editor, "Web page").click()
    assert download.value.suggested_filename == "life.html"
    download.value.save_as(path := tmp_path / "life.html")
    page = new_tab()
    page.goto(path.as_uri())
    shows(page, generation=0)
    assert copied_cells(page) == HOOK


def test_the_editor_refuses_a_page_for_a_long_range(visit):
    editor = visit(life.World(HOOK, "Bosco"))
    button(editor, "File").click()
    button(editor, "Web page").click()
    expect(editor.locator("#message")).to_contain_text("long range: download a GIF instead")


def test_draw_step_and_link_in_firefox(firefox, publish):
    firefox.goto(publish(board()))
    firefox.shows("generation", "0")
    firefox.drag((2, 1), (5, 1))
    firefox.drag((5, 2), (5, 2))
    firefox.press(" ")
    firefox.shows("generation", "1")
    link = firefox.value(f"await ({COPY_WITH})('copyLink')")
    firefox.goto("about:blank")
    firefox.goto(link)
    firefox.shows("generation", "1")
    copied = life.loads(firefox.value(f"await ({COPY_WITH})('copy')"))
    assert set(copied.pattern) == oracle.step(HOOK)
