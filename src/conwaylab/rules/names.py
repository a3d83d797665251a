"""The common names of rules, such as HighLife for B36/S23."""

import re

COMMON_NAMES = {
    "Life": "B3/S23",
    "Conway": "B3/S23",
    "Conway's Life": "B3/S23",
    "Game of Life": "B3/S23",
    "2x2": "B36/S125",
    "34 Life": "B34/S34",
    "Amoeba": "B357/S1358",
    "Anneal": "B4678/S35678",
    "AntiLife": "B0123478/S01234678",
    "Assimilation": "B345/S4567",
    "Bosco's Rule": "R5,C0,M1,S34..58,B34..45,NM",
    "Bosco": "R5,C0,M1,S34..58,B34..45,NM",
    "Brian's Brain": "/2/3",
    "Bugs": "R5,C0,M1,S34..58,B34..45,NM",
    "Bugsmovie": "R10,C0,M1,S123..212,B123..170,NM",
    "Coagulations": "B378/S235678",
    "Coral": "B3/S45678",
    "Day & Night": "B3678/S34678",
    "Diamoeba": "B35678/S5678",
    "DotLife": "B3/S023",
    "DryLife": "B37/S23",
    "EightLife": "B3/S238",
    "Fredkin": "B1357/S02468",
    "Frogs": "12/34/3",
    "Globe": "R8,C0,M0,S163..223,B74..252,NM",
    "Gnarl": "B1/S1",
    "HighLife": "B36/S23",
    "HoneyLife": "B38/S238",
    "Just Friends": "B2-a/S12",
    "Life without Death": "B3/S012345678",
    "Live Free or Die": "B2/S0",
    "Long Life": "B345/S5",
    "Majority": "R4,C0,M1,S41..81,B41..81,NM",
    "Majorly": "R7,C0,M1,S113..225,B113..225,NM",
    "Maze": "B3/S12345",
    "Mazectric": "B3/S1234",
    "ModernArt": "R10,C255,M1,S2..3,B3..3,NM",
    "Morley": "B368/S245",
    "Move": "B368/S245",
    "Pedestrian Life": "B38/S23",
    "Replicator": "B1357/S1357",
    "Seeds": "B2/S",
    "Serviettes": "B234/S",
    "Stains": "B3678/S235678",
    "Star Wars": "345/2/4",
    "tlife": "B3/S2-i34q",
    "Waffle": "R7,C0,M1,S100..200,B75..170,NM",
    "Walled Cities": "B45678/S2345",
}


def name_key(name: str) -> str:
    """Return the key by which names are compared, which ignores case, spaces and punctuation."""
    return re.sub(r"[\s_'’-]", "", name.lower().replace("&", "and"))


_BY_KEY = {name_key(name): spelling for name, spelling in COMMON_NAMES.items()}
_BY_SPELLING = {spelling: name for name, spelling in reversed(COMMON_NAMES.items())}


def common_name(spelling: str) -> str:
    """Return the first name listed for a rule's canonical spelling, or "" if it has none."""
    return _BY_SPELLING.get(spelling, "")


def expand_common_name(text: str) -> str:
    """Return the spelling that a common name stands for. Any other text is returned unchanged."""
    return _BY_KEY.get(name_key(text), text) if re.search("[A-Za-z]", text) else text
