"""What a reader can do on a standalone page, by mouse, touch and keyboard."""

import random
import re

import pytest
from playwright.sync_api import expect

import conwaylab as life
from tests.standalone.reading import (
    STOP_CLOCK,
    copied_cells,
    copied_world,
    middle_cell,
    next_frames,
)
from tests.support import oracle
from tests.support.pages import (
    HOOK,
    PASTE,
    board,
    button,
    colour_of,
    drag,
    fingers,
    pixel,
    settle,
    shows,
)

pytestmark = pytest.mark.slow

SIZE = 20, 12
PHONE = {"width": 360, "height": 640, "has_touch": True, "is_mobile": True}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        next_frames(page, 1)


def paste(page, text):
    page.evaluate(PASTE, text)
    next_frames(page)


def test_draw_erase_step_and_go_back_by_mouse(open_page):
    page = open_page(board())
    drag(page, (2, 1), (6, 1))
    drag(page, (5, 2), (5, 2))
    drag(page, (6, 1), (6, 3))  # A stroke that starts on a live cell erases.
    shows(page, population=5)
    assert copied_cells(page) == HOOK
    assert colour_of(page, 5, 2) != colour_of(page, 2, 2)
    for _ in range(3):
        button(page, "Step").click()
    button(page, "Step back").click()
    shows(page, generation=2)
    assert copied_cells(page) == oracle.step(HOOK, 2, size=SIZE)
    button(page, "Reset").click()
    shows(page, generation=0)
    assert copied_cells(page) == HOOK
    button(page, "Clear").click()
    shows(page, population=0)
    button(page, "Undo").click()
    assert copied_cells(page) == HOOK


def test_play_pause_and_speed(open_page):
    page = open_page(world := life.load("acorn"))
    page.evaluate(STOP_CLOCK)
    press(page, *"++++")
    shows(page, **{"speed-label": "4 gen/frame"})
    page.get_by_label("Speed", exact=True).fill("9")
    shows(page, **{"speed-label": "8 gen/frame"})
    button(page, "Play").click()
    page.wait_for_function("() => document.getElementById('generation').title > 40")
    page.locator("#cells").press("Enter")
    shows(page, play="Play")
    copied = copied_world(page)
    assert copied.generation % 8 == 0
    assert set(copied.pattern) == oracle.step(set(world.pattern), copied.generation)


def test_draw_with_only_the_keyboard(open_page):
    page = open_page(board())
    press(page, "Shift+ArrowLeft", "p", "ArrowRight", "ArrowRight", "p", "ArrowDown", "c")
    assert copied_cells(page) == {(9, 6), (10, 6), (11, 6), (11, 7)}
    shows(page, announcement="Column 11, row 7. The cell is alive.")
    press(page, "Control+z", "Control+z")
    assert copied_cells(page) == set()


def test_pan_zoom_fit_and_follow(open_page):
    page = open_page(life.load("glider"))
    assert middle_cell(page) == (1, 1)
    press(page, "ArrowRight", "ArrowRight", "ArrowRight")
    assert middle_cell(page) == (9, 1)
    button(page, "Pan").click()
    page.mouse.move(500, 300)
    page.mouse.down()
    page.mouse.move(500, 348)
    page.mouse.up()
    assert middle_cell(page) == (9, -1)
    page.mouse.wheel(0, 100)
    shows(page, scale="16:1")
    press(page, *"[" * 9)
    shows(page, scale="1:4")
    press(page, "f")
    shows(page, scale="24:1")
    press(page, "t", *"+" * 7, "Enter")
    page.wait_for_function("() => document.getElementById('generation').title > 1000")
    press(page, "Enter")
    bounds = copied_world(page).bounds
    x, y = middle_cell(page)
    assert abs(x - bounds.x) < 24 and abs(y - bounds.y) < 12
    press(page, "t", "r")  # Reset brings the first generation back into view.
    assert middle_cell(page) == (1, 1)


@pytest.mark.parametrize("rule", ["B3/S23", "345/2/6", "B2/S34H"])
@pytest.mark.parametrize("zoom_steps", [0, 6, 7, 11])
def test_the_canvas_matches_the_editors(open_page, visit, rule, zoom_steps):
    """The two players draw the same pixels, at any zoom."""
    world = life.World(oracle.soup(2, 150, 70, at=(-90, -20)), rule).step(3)
    size = "{ position: 'absolute', width: '640px', height: '320px' }"
    pictures = []
    for page, wait in ((open_page(world), next_frames), (visit(world), settle)):
        page.evaluate(f"Object.assign(document.querySelector('#cells').style, {size})")
        page.wait_for_function("() => document.querySelector('#cells').width === 640")
        wait(page)
        page.locator("#cells").focus()
        for key in ["f", "]", *"[" * zoom_steps]:
            page.keyboard.press(key)
        wait(page)
        pictures.append(page.evaluate("document.querySelector('#cells').toDataURL()"))
    if rule == "345/2/6" and zoom_steps > 4:  # A pixel may take any of its dying states.
        assert len(pictures[0]) == pytest.approx(len(pictures[1]), rel=0.1)
    else:
        assert pictures[0] == pictures[1]


def test_the_buttons_and_keys_have_the_editors_labels(open_page, visit):
    labels = """() => [...document.querySelectorAll("button, #key-rows tr")]
        .map((each) => each.ariaLabel ?? each.textContent)"""
    ours, editors = (set(page.evaluate(labels)) for page in (open_page(board()), visit(board())))
    assert ours - editors == {"Copy link"}


def test_every_key_of_the_editor_is_harmless(open_page):
    page = open_page(board(HOOK))
    press(
        page, *"vmsiyx<>,.5?", "Delete", "Control+a", "Control+x", "Escape", "Escape", "Control+y"
    )
    assert copied_cells(page) == HOOK


def test_random_fill_and_states(open_page):
    page = open_page(life.World(None, "QuadLife", size=SIZE))
    press(page, "3")
    drag(page, (2, 1), (3, 1))
    assert copied_world(page).to_numpy()[1, :5].tolist() == [0, 0, 3, 3, 0]
    button(page, "Random").click()
    states = copied_world(page).to_numpy()
    assert set(states.flat) == {0, 1, 2, 3, 4}
    assert 0.2 < (states > 0).mean() < 0.5


@pytest.mark.parametrize(
    "text",
    [
        "x = 4, y = 2, rule = B3/S23\n4o$3bo!",
        "4o$3bo!",
        "x = 4, y = 2, rule = B3/S23, skip = 2, fps = 10\n4O$3BO!",
        "#C A hook! x = 1\r\n4o$\r\n3bo!\r\n",
        "\ufeff#N Hook\r\nx=4,y=2,rule=Life\r\n  4o$3\r\nbo!\r\nThanks!",
        "Look at this!\n[code]x = 4, y = 2, rule = 23/3\n4o$3bo!\n[/code]",
        "> x = 4, y = 2\n> 4o$\n> 3bo!",
        "x = 4, y = 2, rule = B3/S23 4o$3bo!",
        "x = 5, y = 2, rule = LifeHistory\nACAAD$BDBA!",
    ],
)
def test_paste_rle_as_people_copy_it(open_page, text):
    page = open_page(board())
    paste(page, text)
    shows(page, message="")
    page.mouse.click(*pixel(page, 4, 2))
    assert copied_cells(page) == HOOK


def test_a_paste_turns_and_stays_on_the_board(open_page):
    page = open_page(board({(9, 9)}))
    paste(page, "x = 4, y = 2, rule = B36/S23\n4o$3bo!")
    shows(page, message="This pattern is for B36/S23, but this page runs B3/S23.")
    button(page, "Rotate right").click()
    page.mouse.click(*pixel(page, 0, 0))
    assert copied_cells(page) == {(1, 0), (1, 1), (1, 2), (1, 3), (0, 3), (9, 9)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not RLE"),
        ("Hello there!", "“e” among its cells|state 8"),
        ("x = 3, y = 3\nbo$2bo$3o", "cut short"),
        ("x = 2, y = 1, rule = /2/3\nAB!", "state 2, which B3/S23 lacks"),
        ("3b!", "no live cells"),
        ("99999999999999999999o!", "too large"),
        pytest.param("o999$" * 200_000 + "!", "too large", id="sparse"),
        ("21o!", "21x1, and does not fit on the 20x12 board"),
    ],
)
def test_a_bad_paste_names_its_cause_and_changes_nothing(open_page, text, cause):
    page = open_page(board(HOOK))
    paste(page, text)
    if page.locator("#arrange").is_visible():
        button(page, "Put down").click()
    expect(page.locator("#message")).to_have_text(re.compile(cause))
    assert copied_cells(page) == HOOK


@pytest.mark.filterwarnings("ignore:Golly will step")
def test_copy_and_paste_through_the_real_clipboard(open_page):
    world = life.World(HOOK, "B013/S23", size=SIZE, generation=1, comments=["A hook"])
    page = open_page(world, permissions=["clipboard-read", "clipboard-write"])
    press(page, "Control+c")
    shows(page, message="Copied as RLE.")
    assert page.evaluate("navigator.clipboard.readText()") == life.dumps(world)
    button(page, "Clear").click()
    button(page, "Paste").click()
    expect(page.locator("#arrange")).to_be_visible()
    page.mouse.click(*pixel(page, 4, 2))
    copied = copied_world(page)
    assert (set(copied.pattern), copied.comments) == (HOOK, [])


def test_a_phone_draws_and_pinches(open_page):
    page = open_page(board(), **PHONE)
    touch = fingers(page, wait=next_frames)
    touch("Start", pixel(page, 2, 1))
    touch("Move", pixel(page, 5, 1))
    touch("End")
    page.touchscreen.tap(*pixel(page, 5, 2))
    assert copied_cells(page) == HOOK
    # The first finger has begun to draw when the second makes it a pinch.
    touch("Start", pixel(page, 8, 6))
    touch("Move", pixel(page, 9, 6))
    touch("Start", pixel(page, 9, 6), pixel(page, 11, 6))
    touch("Move", pixel(page, 8, 6), pixel(page, 12, 6))
    touch("End")
    shows(page, scale="24:1")
    assert copied_cells(page) == HOOK


@pytest.mark.parametrize("size", [(320, 568), (360, 640), (640, 360), (560, 420), (1100, 700)])
def test_every_button_is_on_the_screen_with_room_for_the_board(open_page, size):
    world = life.World(HOOK, "LifeHistory", comments=["A title " * 6, *["Some words " * 30] * 9])
    page = open_page(world, width=size[0], height=size[1])
    paste(page, "3o!")
    for each in page.locator("button:visible:not(#palette *), #speed").all():
        expect(each).to_be_in_viewport(ratio=0.99, timeout=1000)
    box = page.locator("#cells").bounding_box()
    assert box["width"] * box["height"] > 0.3 * size[0] * size[1]


@pytest.mark.parametrize("seed", range(4))
def test_sequences_of_actions_match_a_list_of_edits(open_page, seed):
    """The model's state is the current generation and the cells set at each edited generation."""
    rng = random.Random(seed)
    state = 0, {0: oracle.soup(seed, *SIZE)}
    page = open_page(life.World(state[1][0], size=SIZE, edges="torus"))
    past, future = [], []

    def cells_of(generation, edits):
        start = max(each for each in edits if each <= generation)
        return oracle.step(edits[start], generation - start, size=SIZE, torus=True)

    weights = {"Space": 8, "b": 4, "draw": 4, "r": 1, "Clear": 1, "undo": 3, "redo": 2}
    for action in rng.choices([*weights], [*weights.values()], k=60):
        generation, edits = new = state
        if action in ("Space", "b"):
            press(page, action)
            state = new = max(generation + (1 if action == "Space" else -1), 0), edits
        elif action == "draw":
            cell = rng.randrange(SIZE[0]), rng.randrange(SIZE[1])
            drag(page, cell, cell)
            earlier = {each: cells for each, cells in edits.items() if each < generation}
            new = generation, earlier | {generation: cells_of(*state) ^ {cell}}
        elif action == "r":
            press(page, "r")
            new = 0, {0: edits[0]}
        elif action == "Clear":
            button(page, "Clear").dispatch_event("click")
            new = 0, {0: set()}
        else:
            press(page, "Control+z" if action == "undo" else "Control+y")
            source, target = (past, future) if action == "undo" else (future, past)
            if source:
                target.append(state)
                state = new = source.pop()
        if new != state:
            past.append(state)
            state, future = new, []
        shows(page, generation=state[0])
        assert copied_cells(page) == cells_of(*state)


def test_stepping_back_from_far_on_replays_from_a_keyframe(open_page):
    world = life.World.random((700, 300), seed=5, edges="torus")
    page = open_page(world)
    page.evaluate("location.hash = 'steps=30000'")
    shows(page, generation="30,000")
    press(page, "b", "b", "b")
    shows(page, generation="29,997")
    assert copied_world(page).pattern == world.step(29_997).pattern
