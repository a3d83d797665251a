"""Call each function whose result does not depend on the window, and print what it returns."""

import gzip

import golly as g

GLIDER = [1, 0, 2, 1, 0, 2, 1, 2, 2, 2]
TEMP = g.getdir("temp")


def show(*calls):
    """Print each piece of Python, and its value or the class of its exception."""
    for call in calls:
        try:
            value = repr(eval(call))
        except Exception as error:
            value = type(error).__name__
        print(f"{call} -> {value}".replace(repr(TEMP)[1:-1], "TEMP/"))


def write(name, text):
    with open(TEMP + name, "w") as file:
        file.write(text)
    return TEMP + name


def read(name):
    with (gzip.open if name.endswith(".gz") else open)(TEMP + name, "rt") as file:
        return file.read()


def cells():
    return g.getcells(g.getrect())


# Cell lists
show(
    'g.parse("bo$2bo$3o!3o")', 'g.parse("2o2$b o\\n2o", 10, 20, 0, -1, 1, 0)', 'g.parse("")',
    'g.parse("2\\no")', 'g.parse("0o")', 'g.parse(".A2B$pA.yO!")', 'g.parse("AB")',
    'g.parse("obx")', 'g.parse("3.!")', 'g.parse("o!A")', 'g.parse("\\n.*\\n\\n..*\\n.\\n ***\\n")',
    "g.parse(5)", "g.transform(GLIDER, 5, -7)", "g.transform(GLIDER, 1, 2, 2, 3, -1, 5)",
    "g.transform([1, 2, 0, 3, 4, 7, 0], 0, 0, 0, 1, 1, 0)", "g.transform([0], 1, 1)",
    "g.transform(GLIDER, 1.5, 0)", "g.transform(GLIDER)", "g.join(GLIDER, [9, 8])",
    "g.join([1, 2], [0])", "g.join([1, 2], [3, 4, 5])", "g.join([0], [0])", "g.join([], [])",
    "g.evolve(GLIDER, 5)", "g.evolve(GLIDER, 0)", "g.evolve([], 3)", "g.evolve(GLIDER, -1)",
    "g.evolve([0, 0, 2], 1)", "g.evolve(GLIDER, 1_000_003)",
)  # fmt: skip

# Cells
show(
    'g.new("first")', "g.getname()", 'g.new("")', "g.getname()", "bool(g.empty())", "g.getrect()",
    "g.run(5)", "g.getgen()", "g.putcells(GLIDER, -5, 3)", "bool(g.empty())", "g.getrect()",
    "g.getcells([])", "g.getcells([-5, 5, 2, 9])", "g.getcells([0, 0, 0, 1])", "g.getcells([1])",
    "g.hash(g.getrect())", "g.hash([-6, 1, 9, 9])", "g.hash([50, 50, 1, 1])", "g.hash([])",
    "g.setcell(0, 0, 2)", "g.setcell(0, 0, -1)", "g.setcell(0.5, 0, 1)", "g.setcell(0, 0, True)",
    "g.getcell(0, 0)", 'g.putcells([0, 0, 7, 7], 0, 0, 1, 0, 0, 1, "NOT")', "cells()",
    'g.putcells([1, 1, 0, -4, 3, 1, 0], 0, 0, 1, 0, 0, 1, "not")', "cells()",
    'g.putcells(GLIDER, 0, 0, 1, 0, 0, 1, "nand")', "g.putcells([0, 0, 3])",
)  # fmt: skip

# The selection and the clipboard
show(
    "g.getselrect()", "g.cut()", "g.copy()", "g.clear(0)", "g.shrink()", "g.flip(0)", "g.rotate(0)",
    "g.randfill(50)", "g.fitsel()", "g.advance(0, 1)", "g.advance(0, 0)", "g.select([-7, 2, 9, 6])",
    "g.copy()", "g.getclipstr()", "g.getclip()", "g.select([20, 20, 3, 2])", "g.copy()",
    "g.getclipstr()", "g.getclip()", "g.shrink()", "g.getselrect()", "g.randfill(0)",
    "g.randfill(100)", "cells()", "g.clear(0)", "g.shrink(True)", "g.getselrect()",
    'g.setclipstr("x = 5, y = 4, rule = B3/S23:T30,20\\n$2bo$bo!")', "g.getclip()",
    'g.setclipstr("#CXRLE Pos=-9,7\\nx = 3, y = 3, rule = LifeHistory\\n.A$2.C!")', "g.getclip()",
    'g.new("")', 'g.paste(3, -2, "Copy")', "cells()", 'g.paste(0, 0, "over")',
    'g.setclipstr("bo$2bo$3o!")', "g.getclip()", 'g.setclipstr(".O.\\n..O\\nOOO\\n")',
    "g.getclip()", 'g.setclipstr("any text, ≠ a pattern")', "g.getclipstr()",
)  # fmt: skip

# Steps and generations
show(
    'g.new("")', "g.putcells(GLIDER)", "g.getbase(), g.getstep()", "g.setstep(2)", "g.step()",
    "g.getgen(), g.getrect()", "g.setbase(3)", "g.setstep(-1)", "g.step()", "g.getgen()",
    "g.setstep(-9)", "g.getstep()", "g.setstep(99)", "g.getstep()", "g.setbase(20_000)",
    "g.getstep()", "g.setbase(1)", "g.getbase()", 'g.setrule("B36/S23")', 'g.setname("later")',
    "g.reset()", "g.getgen(), cells(), g.getrule(), g.getbase(), g.getstep(), g.getname()",
    'g.setalgo("HashLife")', "g.getbase()", "g.setbase(2)", "g.setstep(100)", "g.step()",
    'g.getgen(b","), g.getpop()', "g.reset()", 'g.setgen("12,345")', "g.run(4)", 'g.setgen("+6")',
    "g.getgen()", "g.reset()", "g.getgen(), cells()", 'g.setgen("-99,999")', "g.getgen()",
    'g.setgen("1e3")', "g.run(-3)", "g.getgen()",
)  # fmt: skip

# Rules and algorithms
show("[g.getalgo(n) for n in range(g.numalgos())]", "g.getalgo(7)", 'g.setalgo("quicklife")')
for rule in (
    "b36s23", "23/3", "", "B3/S23:T30,20", "b2s34h:p9", "B3/S23:K8*,5", "W30", "B0/S8",
    "B03/S23", "345/2/4", "/2/3", "R2,C3,M1,S5..9,B6..7,NN", "LifeHistory", "b36s23super",
    "WireWorld:T9,7", "B3/S23", "B9/S", "NoSuchRule",
):  # fmt: skip
    show(f"g.setrule({rule!r})", "g.getrule(), g.getalgo(), g.getbase(), g.numstates()")
show('g.setrule("B36/S23:T9,0")', "g.getwidth(), g.getheight()")
for algorithm in ("HashLife", "Generations", "Super", "RuleTree", "QuickLife"):
    show(f"g.setalgo({algorithm!r})", "g.getrule(), g.getalgo(), g.getbase()")

# Files
PATTERN = write("a.rle", "#CXRLE Pos=4,-9 Gen=7\n#C Note\nx = 3, y = 2, rule = B36/S23\n2bo$2o!\n")
RULE = "@RULE Flip\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n"
show(
    'g.setrule("B3/S23")', "g.load(PATTERN)", 'g.open(TEMP + "missing.rle")', "g.open(PATTERN)",
    "cells(), g.getgen(), g.getrule(), g.getname(), g.getpath()", '"#C Note" in g.getinfo()',
    'g.save(TEMP + "b", "rle")', 'read("b")', 'g.save(TEMP + "c.gz", "rle.gz")', 'read("c.gz")',
    "g.getname()", 'g.save(TEMP + "d", "png")', 'g.store(GLIDER, TEMP + "e")', 'read("e")',
    'g.setalgo("HashLife")', 'g.save(TEMP + "f.mc", "mc")', 'g.new("")', "g.getpath(), g.getinfo()",
    'g.store(GLIDER, TEMP + "e")', 'read("e")', 'g.setalgo("QuickLife")', 'g.open(TEMP + "f.mc")',
    "cells(), g.getgen(), g.getalgo()", 'g.setoption("savexrle", False)',
    'g.save(TEMP + "b", "rle")', 'read("b")', 'g.setoption("savexrle", True)',
    'g.open(write("g.cells", "!Name: g\\n.O\\nOO.O\\n"))', "cells(), g.getrule()",
    'g.open(write("h.rle", "x = 2, y = 1, rule = B3/S23:T9,6\\n2o!"))', "cells()",
    'g.open(write("j.rle", "#N Late\\n#CXRLE Pos=5,5 Gen=3\\nx = 2, y = 1\\n2o!"))',
    "cells(), g.getgen()",
    'g.load(write("i.rle", "x = 3, y = 2, rule = LifeHistory\\n$.BA!"))',
    'g.open(write("inner.py", "import golly\\ngolly.setcell(3, 2, 1)"))', "cells()",
    'g.getdir("home")', 'g.setdir("temp", TEMP)', 'g.setdir("files", TEMP + "missing")',
    'g.setdir("rules", TEMP)', 'g.getdir("rules")', 'write("Flip.rule", RULE)', 'g.setrule("Flip")',
    "g.run(1)", "cells(), g.getalgo()",
    '[g.getdir(name)[-1] in "/\\\\" for name in ("app", "data", "files", "download")]',
    '(g.appdir(), g.datadir()) == (g.getdir("app"), g.getdir("data"))',
)  # fmt: skip

# Layers
show(
    'g.new("one")', 'g.setrule("B36/S23")', "g.putcells(GLIDER)", "g.select([0, 0, 2, 2])",
    "g.setstep(1)", "g.dellayer()", "g.clone()", "g.getname(), g.getselrect(), g.getstep()",
    'g.setname("two")', "g.setcell(9, 9, 1)", "g.duplicate()", "g.getname(), g.getselrect()",
    'g.setname("three")', "g.setcell(8, 8, 1)", "g.addlayer()",
    "g.getname(), g.getselrect(), g.getstep(), g.getrule(), g.getpop()", "g.movelayer(0, 2)",
    "g.getlayer(), g.getpop(), [g.getname(n) for n in range(g.numlayers())]",
    'g.setname("zero", 0)', 'g.setname("", 0)', "g.getname(0)", "g.getname(4)", "g.setlayer(4)",
    "g.movelayer(0, 4)", "g.dellayer()", "g.getlayer(), g.getpop()",
    "[g.addlayer() for _ in range(g.maxlayers() - 3)]", "g.clone()", "g.numlayers()",
)  # fmt: skip

# The view, the options and the colours. Golly 5.1b1 garbles the y of `getpos`, which is left out.
show(
    'g.new("")', "g.getpos(), g.getmag(), g.getcursor()", 'g.setpos("-1,000,000,000,000", "7")',
    'g.getpos()[0], g.getpos(b".")[0]', 'g.setpos("x", "0")',
    "g.setmag(-3)", "g.getmag()", "g.setmag(9)",
    "g.getmag()", "g.putcells(GLIDER, 100, -50)", "bool(g.visrect(g.getrect()))", "g.fit()",
    "g.getpos()[0], g.getmag(), bool(g.visrect(g.getrect()))", "g.select([10, 20, 5, 4])",
    "g.fitsel()", "g.getpos()[0]", "g.visrect([])", 'g.setcursor("Zoom Out")', "g.getcursor()",
    'g.setcursor("Pen")', 'g.setoption("boldspacing", 1)', 'g.getoption("boldspacing")',
    'g.setoption("drawingstate", 5)', 'g.getoption("drawingstate")', 'g.setoption("opacity", 70)',
    'g.setoption("showgrid", False)', 'g.getoption("showgrid")', 'g.getoption("nothing")',
    'g.setoption("hashing", 1)', "g.getalgo()", 'g.setcolor("select", 1, 2, 3)',
    'g.getcolor("select"), g.getcolor("border"), g.getcolor("Generations")', 'g.getcolor("sky")',
    "g.getcolors()", 'g.setrule("//5")', "g.getcolors()", "g.setcolors([0, 9, 0, 90, 0, 200])",
    "g.setcolors([0, 1, 2, 3, 4, 5, 6, 7])", "g.getcolors()", "g.setcolors([-1, 7, 7, 7])",
    'g.getcolors(3), g.getcolor("deadcells")', "g.setcolors([5, 0, 0, 0])", "g.getcolors(5)",
    "g.setcolors([1, 256, 0, 0])", "g.setcolors([1, 2])", "g.setcolors([])", "g.getcolors(2)",
    "g.autoupdate(False)", "g.update()", "g.check(True)", "g.getevent()", "g.getkey()",
    'g.doevent("")', 'g.dokey("")', "g.getevent(False)", "g.sound()", 'g.show("")',
)  # fmt: skip
