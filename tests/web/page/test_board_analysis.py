"""What the Analyse panel says about ships on a torus, and about guns in later phases."""

import pytest
from playwright.sync_api import expect

import conwaylab as life
from tests.support.pages import button, pixel

pytestmark = pytest.mark.slow


def torus(name, size, at):
    """Return a torus that holds one built-in pattern."""
    source = life.load(name)
    world = life.World(rule=source.rule, size=size, edges="torus")
    world.pattern = source.pattern.shift(*at)
    return world


def ask(page, question):
    button(page, "Analyse").click()
    button(page, question).click()
    return expect(page.locator("#analysis"))


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("brians-brain-ship", "Brian's Brain ship: spaceship, period 1, moving (-1, 0)"),
        ("bug", "Bug: spaceship, period 6, moving (5, 0)"),
    ],
)
def test_identify_calls_a_ship_on_a_torus_a_spaceship(visit, name, answer):
    page = visit(torus(name, (61, 47), (40, 9)).step(17))
    ask(page, "Identify").to_contain_text(answer)


def test_inspect_finds_a_ship_that_lies_across_an_edge(visit):
    page = visit(torus("brians-brain-ship", (20, 12), (0, 4)).step())
    button(page, "Inspect").click()
    page.mouse.click(*pixel(page, 19, 4))
    expect(page.locator("#analysis")).to_contain_text("Brian's Brain ship: spaceship")


def test_a_census_of_one_glider_on_a_large_torus(visit):
    page = visit(torus("glider", (401, 299), (200, 100)))
    ask(page, "Census").to_contain_text("1 object at generation 0")
    expect(page.locator("#census-rows")).to_contain_text("xq4_153")


@pytest.mark.parametrize("generation", [7, 1000])
def test_identify_names_the_gosper_gun_at_a_later_generation(visit, generation):
    page = visit(life.load("gosper-glider-gun").step(generation))
    ask(page, "Identify").to_contain_text("Gosper glider gun: gun, period 30")
