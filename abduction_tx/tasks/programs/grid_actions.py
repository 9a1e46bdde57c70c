"""Steps that recolour, erase, move or decorate the selected parts of a grid."""

from abduction_tx.tasks.programs import grid_parts as parts_of
from abduction_tx.tasks.programs import grid_scenes as scenes
from abduction_tx.tasks.programs.grid_cells import (
    Cells,
    Grid,
    cleared,
    coloured,
    in_colour,
    laid,
    mirror,
    paint,
    painted,
    require,
    shifted,
    upend,
)
from abduction_tx.tasks.programs.grid_inks import NEW_INKS, draw_ink, fixed_ink, own_ink, rank_ink, spot_ink, table_ink
from abduction_tx.tasks.programs.grid_motions import (
    MOTIONS,
    cuts_for,
    flip_over,
    repeat,
    shift_by_colour,
    slid,
    swap_own_colours,
)
from abduction_tx.tasks.programs.grid_parts import AREAS, THINGS, Part
from abduction_tx.tasks.programs.grid_regions import REGIONS, halo, offsets, rays
from abduction_tx.tasks.programs.grid_selections import ALL, draw_selection
from abduction_tx.tasks.programs.grid_setting import GridSetting, GridStep, Maker, draw_way
from abduction_tx.tasks.programs.language import Menu, Step

STEPS: Menu[Maker] = Menu()


@STEPS.add(65)
def recolour_parts(setting: GridSetting) -> GridStep:
    "The selected parts get a colour. The rest stay, vanish or get another."
    cut = THINGS.draw(setting.chance) if setting.maybe(0.9) else parts_of.UPRIGHTS
    selection = draw_selection(setting, cut)
    ink = draw_ink(setting, cut) if setting.maybe(0.35) else fixed_ink(setting, cut)
    rest = setting.pick(None, None, None, None, 0, setting.new_colour())

    def apply(grid: Grid) -> Grid:
        parts = cut.parts(grid)
        output = painted(grid, {} if rest is None else in_colour(coloured(grid), rest))
        for part in selection.choose(parts):
            paint(output, in_colour(part.cells, ink(part, parts)))
        return output

    return Step(f"recolour_parts({cut.name}, {selection.name})", apply, cut.scenes)


@STEPS.add(55)
def colour_code(setting: GridSetting) -> GridStep:
    "Every part gets a colour that depends on it."
    cut = THINGS.draw(setting.chance) if setting.maybe(0.8) else parts_of.UPRIGHTS
    make = setting.pick(table_ink, table_ink, rank_ink, NEW_INKS.draw(setting.chance))
    if cut is parts_of.MOTLEY_OBJECTS and setting.maybe(0.7):
        make = setting.pick(spot_ink, own_ink)
    ink = make(setting, cut)

    def apply(grid: Grid) -> Grid:
        parts = cut.parts(grid)
        return painted(
            grid, {place: colour for part in parts for place, colour in in_colour(part.cells, ink(part, parts)).items()}
        )

    return Step(f"colour_code({cut.name}, {make.__name__})", apply, cut.scenes)


@STEPS.add(55)
def keep_or_erase(setting: GridSetting) -> GridStep:
    cut = (THINGS if setting.maybe(0.85) else AREAS).draw(setting.chance)
    selection = draw_selection(setting, cut)
    keeps = setting.maybe(0.55)

    def apply(grid: Grid) -> Grid:
        cells = {place: colour for part in selection.choose(cut.parts(grid)) for place, colour in part.cells.items()}
        require(cells)
        return painted(cleared(grid), cells) if keeps else painted(grid, in_colour(cells, 0))

    return Step(f"{'keep' if keeps else 'erase'}({cut.name}, {selection.name})", apply, cut.scenes)


@STEPS.add(52)
def fill_areas(setting: GridSetting) -> GridStep:
    "Rows, panels or gaps are filled: wholly, or only their background, or only their coloured cells."
    cut = AREAS.draw(setting.chance) if setting.maybe(0.7) else parts_of.GAPS
    selection = draw_selection(setting, cut, everything=0.1 if cut is parts_of.GAPS else 0.35)
    ink = draw_ink(setting, cut, own=0.75 if selection is ALL else 0.3)
    target = (
        "all" if cut is parts_of.GAPS else setting.pick("all", "all", "all", "background", "background", "coloured")
    )
    wipes = target == "all" and setting.maybe(0.2)

    def apply(grid: Grid) -> Grid:
        parts = cut.parts(grid)
        output = cleared(grid) if wipes else painted(grid, {})
        for part in selection.choose(parts):
            counts = [part.colours.count(colour) for colour in set(part.colours)]
            require(selection is not ALL or counts.count(max(counts, default=0)) < 2)  # no colours tie
            places = [place for place, colour in part.cells.items() if colour or target != "coloured"]
            paint(output, in_colour(places, ink(part, parts)), behind=target == "background")
        return output

    return Step(f"fill_areas({cut.name}, {selection.name}, {target})", apply, cut.scenes)


@STEPS.add(180)
def decorate(setting: GridSetting) -> GridStep:
    "A region of each selected part is painted. The part itself stays, vanishes or gets a new colour."
    make = REGIONS.draw(setting.chance)
    region = make(setting)
    cut = region.cuts.draw(setting.chance)
    several = cut in (parts_of.CELLS, parts_of.OBJECTS, parts_of.LAYERS)
    selection = draw_selection(setting, cut, everything=0.65 if several else 1)
    erases = region.within and setting.maybe(0.3)
    ink = draw_ink(setting, cut, own=0.0 if region.within else 0.5) if setting.maybe(0.75) else fixed_ink(setting, cut)
    behind = not region.within and setting.maybe(0.88)
    new_colour = setting.pick(*[None] * 10, 0, 0, setting.new_colour())
    if region.within and new_colour == 0 and setting.maybe(0.7):
        ink = own_ink(setting, cut)
        erases = False

    def apply(grid: Grid) -> Grid:
        parts = cut.parts(grid)
        chosen = selection.choose(parts)
        require(len(chosen) <= 4 + len(grid) // 2)
        marks: Cells = {}
        for part in chosen:
            new = in_colour(region.places(part), 0 if erases else ink(part, parts))
            if any(marks.get(place, colour) != colour for place, colour in new.items()):
                setting.note("marks overlap", apply)
            marks |= new
        changed = {} if new_colour is None else {place: new_colour for part in chosen for place in part.cells}
        if region.within:
            return painted(grid, changed | marks)
        return painted(painted(grid, marks, behind), changed)

    suitable = cut.scenes if selection is ALL or cut is not parts_of.CELLS else Menu({scenes.dots: 1})
    return Step(f"decorate({make.__name__}, {cut.name}, {selection.name})", apply, suitable)


@STEPS.add(18)
def decorate_twice(setting: GridSetting) -> GridStep:
    "Two regions in two colours: both for every part, or one for each of two colours of part."
    first = REGIONS.draw(setting.chance)(setting)
    cut = first.cuts.draw(setting.chance)
    second = (setting.pick(halo, halo, rays, rays, offsets) if cut is parts_of.CELLS else REGIONS.draw(setting.chance))(
        setting
    )
    by_colour = setting.maybe(0.6)
    owners = [setting.wanted_colour(), setting.wanted_colour()] if by_colour else [None, None]
    own = by_colour and not (first.within or second.within) and setting.maybe(0.6)
    inks = owners if own else [setting.new_colour(), setting.new_colour()]

    def apply(grid: Grid) -> Grid:
        parts = cut.parts(grid)
        output = painted(grid, {})
        for region, owner, ink in zip((first, second), owners, inks, strict=True):
            for part in parts:
                if ink and owner in (None, part.colour):
                    setting.note(region.places)
                    paint(output, in_colour(region.places(part), ink), behind=not region.within)
        return output

    return Step("decorate_twice", apply, cut.scenes)


@STEPS.add(150)
def move(setting: GridSetting) -> GridStep:
    "The selected parts move. They may leave a copy behind, and either may change colour."
    make = MOTIONS.draw(setting.chance)
    motion = make(setting)
    cut = cuts_for(make).draw(setting.chance)
    several = cut in (parts_of.OBJECTS, parts_of.CELLS, parts_of.LAYERS) and make is not shift_by_colour
    selection = draw_selection(setting, cut, everything=0.4 if several else 1)
    copies = setting.maybe(0.8 if make in (flip_over, repeat) else 0.18) and make is not swap_own_colours
    new_colour = setting.new_colour() if setting.maybe(0.35 if copies else 0.06) else 0
    trace = setting.new_colour() if setting.maybe(0.05) else 0

    def apply(grid: Grid) -> Grid:
        chosen = selection.choose(cut.parts(grid))
        output = painted(grid, {} if copies else {place: trace for part in chosen for place in part.cells})
        for part in chosen:
            cells = motion(part)
            paint(output, in_colour(cells, new_colour) if new_colour else cells, behind=copies)
        require(any(map(any, output)))
        return output

    return Step(f"{'copy' if copies else 'move'}({make.__name__}, {cut.name}, {selection.name})", apply, cut.scenes)


@STEPS.add(38)
def slide(setting: GridSetting) -> GridStep:
    "The selected parts slide until they are blocked."
    cut = setting.pick(parts_of.OBJECTS, parts_of.OBJECTS, parts_of.OBJECTS, parts_of.CELLS)
    selection = draw_selection(setting, cut, everything=0.45)
    way = draw_way(setting, diagonal=0.1)

    def lead(part: Part) -> int:
        return max(row * way[0] + column * way[1] for row, column in part.cells)

    def apply(grid: Grid) -> Grid:
        output = painted(grid, {})
        for part in sorted(selection.choose(cut.parts(grid)), key=lead, reverse=True):
            paint(output, in_colour(part.cells, 0))
            paint(output, slid(part.cells, way, output))
        return output

    suitable = Menu(
        {
            scenes.shapes: 4,
            scenes.shapes_and_dots: 2,
            scenes.sparse_noise if cut is parts_of.CELLS else scenes.rectangles: 3,
        }
    )
    return Step(f"slide({cut.name}, {selection.name})", apply, suitable)


@STEPS.add(20)
def stamp(setting: GridSetting) -> GridStep:
    "Each dot becomes a small picture that is fixed for the episode, or for its colour."
    own = -1  # in a picture, this stands for the dot's colour
    inks = setting.pick([own], [own, setting.new_colour()], [setting.new_colour(), setting.new_colour()])
    by_colour = setting.maybe(0.35)
    if by_colour:
        setting.same_colours = True
        setting.colour_counts = (2, 2, 3)

    def draw_picture() -> Cells:
        scene = setting.pick(scenes.symmetric, scenes.symmetric_under(mirror, upend), scenes.noise)
        side = setting.pick(2, 3, 3, 3, 3, 5 if setting.canvas > 8 else 3)
        picture = scene(GridSetting(setting.chance, side))(side, side, inks)
        return {place: ink for place, ink in laid(picture, (1 - side) // 2, (1 - side) // 2).items() if ink}

    pictures = setting.table(draw_picture)

    def apply(grid: Grid) -> Grid:
        output = painted(grid, {})
        dots = coloured(grid)
        require(len(dots) <= len(grid) + 1)
        for place, colour in dots.items():
            picture = shifted(pictures(colour if by_colour else 0), *place)
            paint(output, {spot: colour if ink == own else ink for spot, ink in picture.items()})
        return output

    return Step("stamp", apply, Menu({scenes.few_dots: 3, scenes.one_dot: 1, scenes.dots: 1}))
