"""The name and the colour (0xRRGGBB) of each state of History, Super and Investigator, from 0 up.

The colours are Golly's, because forum posts refer to states by colour.
"""

_HISTORY = (
    ("dead", 0x303030),
    ("alive", 0x00FF00),
    ("was alive", 0x000080),
    ("marked, alive", 0xD8FFD8),
    ("marked, dead", 0xFF0000),
    ("alive since the start", 0xFFFF00),
    ("boundary", 0x606060),
)
_SUPER = (
    *_HISTORY[:2],
    ("was alive", 0x0000A0),
    ("marked, alive", 0xFFD8FF),
    *_HISTORY[4:],
    ("end of trails, alive", 0xFF69B4),
    ("end of trails, dead", 0x800080),
    ("alive, second trail", 0x00BFFF),
    ("second trail", 0x004080),
    ("alive, third trail", 0x40E0D0),
    ("third trail", 0x008040),
    ("white, no trail", 0xFFFFFF),
    ("vanishing label", 0xFF6347),
    ("salmon, no trail", 0xFA8072),
    ("erasable label", 0xDB7093),
    ("orange, no trail", 0xFFA500),
    ("first cycling label", 0xF5DEB3),
    ("cyan, no trail", 0x00FFFF),
    ("second cycling label", 0xC0C0C0),
    ("lime, no trail", 0xC0FF80),
    ("third cycling label", 0xFFB6C1),
    ("green, no trail", 0x00FF7F),
    ("hidden label", 0x010101),
    ("magenta, no trail", 0xFF007F),
)
_INVESTIGATOR = (
    ("dead", 0x000000),
    ("alive", 0x00EC5B),
    ("killer, on", 0x00C0FE),
    ("killer, off", 0xFE0000),
    ("always on", 0xFEFEFE),
    ("always off", 0x4B4B4B),
    ("blinking killer, on", 0xEF29FE),
    ("blinking killer, off", 0x400080),
    ("egg, on", 0xFEE600),
    ("egg, off", 0x968000),
    ("blinking, on", 0x82C800),
    ("blinking, off", 0x007828),
    ("blinking egg, on", 0xFE8C00),
    ("blinking egg, off", 0x8C4600),
    ("inverter", 0x0000FE),
    ("catalyst", 0xC0C0C0),
    ("killer catalyst", 0x808080),
    ("on for births", 0xFE708C),
    ("on for survival", 0xAE00A8),
    ("blinking, on for births", 0x00987F),
    ("blinking, on for survival", 0x00493B),
)
PALETTES = {"History": _HISTORY, "Super": _SUPER, "Investigator": _INVESTIGATOR}
