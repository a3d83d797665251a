"""Reads what a standalone page holds, as its reader could: by Copy, and by pointing at cells."""

import conwaylab as life

# Presses a button that copies, and gives the text that the page puts on the clipboard.
COPY_WITH = """(action) => new Promise((resolve) => {
    const clipboard = { writeText: async (text) => resolve(text) };
    Object.defineProperty(navigator, "clipboard", { value: clipboard, configurable: true });
    document.querySelector(`[data-action=${action}]`).click();
}).finally(() => delete navigator.clipboard)"""
# Stops the clock that ends a frame's stepping, so that even a busy machine shows only whole steps.
STOP_CLOCK = "performance.now = () => 0; undefined"


def copied_world(page):
    return life.loads(page.evaluate(COPY_WITH, "copy"))


def copied_cells(page):
    return set(copied_world(page).pattern)


def copied_link(page):
    return page.evaluate(COPY_WITH, "copyLink")


def next_frames(page, count=2):
    for _ in range(count):
        page.evaluate("new Promise(requestAnimationFrame)")


def middle_cell(page):
    """Return the cell in the middle of the canvas, as the page names it under the pointer."""
    box = page.locator("#cells").bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + 1)
    page.mouse.move(box["x"] + box["width"] // 2 + 1, box["y"] + box["height"] // 2 + 1)
    next_frames(page)
    return tuple(map(int, page.inner_text("#hover").strip("() ").split(", ")))
