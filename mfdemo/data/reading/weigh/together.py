"""Files that come together: which hold the pairs, and which their names."""

import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.data.ids import as_ids
from mfdemo.data.reading.tables import Choices, Grid, Layout
from mfdemo.data.reading.weigh import Weighed, long
from mfdemo.data.reading.words import ITEMS, Role, role_of, words_of


def holders(tables: list[Weighed], plain: list[Weighed], choices: Choices) -> list[Weighed]:
    """The table most like pairs, and more of the same. `plain` had no common options."""

    def strength(table: Weighed) -> tuple[bool, bool, float]:
        layout, score, objection = table.best
        valued = layout.form != "history" and (layout.value is not None or bool(layout.answers))
        return not objection, valued, score

    def alike(table: Weighed) -> bool:
        (passes, valued, score), layout = strength(table), table.best.layout
        if layout.form == "history":  # a catalogue has artists too, but no times
            return passes and bool(table.sample.timed or table.grid.names or lead.form == "history")
        close = valued == top[1] and (score > top[2] - 2 or bool(layout.answers and lead.answers))
        bare = passes and not layout.header and len(layout.columns) == len(lead.columns)
        same = layout.form == lead.form and (layout.columns == lead.columns or bare)
        return same or (passes and close)

    names = [table.grid.file for table in plain if table.best.layout.form == "names"]
    if not (pool := [table for table in tables if table.grid.file not in names]):
        return []
    top, lead = strength(first := max(pool, key=strength)), first.best.layout
    found = [table for table in pool if table is first or alike(table)]
    sheets = {table.book or table: table for table in reversed(found)}.values()  # one of each book
    return [t for t in pool if t in sheets or "form" in choices.get(t.grid.file, {})]


def namers(tables: list[Weighed], ids: list[pa.Array], pairs: Layout) -> list[tuple[Grid, Layout]]:
    """The table, if any, whose ids are those of the items, and not of the listeners or tags."""
    if told := [table for table in tables if table.options.get("form") == "names"]:
        return [(table.grid, table.trusted()) for table in told]
    found = []
    for table in tables:
        roles = {role_of(word) for word in words_of(table.grid.file.rpartition("/")[2])}
        of_items = bool(roles & {*ITEMS})
        for layout, score, _ in long.names(table.sample, {}):
            key = table.sample.columns[layout.item or 0]
            same = bool(key.name) and words_of(key.name) == words_of(pairs.columns[pairs.item or 0])
            of_others = key.role is Role.ID or (not of_items and {Role.LISTENER, Role.FACT} & roles)
            if same or not (of_others or (key.repeats and key.distinct > 2)):
                keys = as_ids(table.grid.columns[key.position][layout.start :])
                share = pc.mean(pc.is_in(pa.chunked_array(ids), keys)).as_py()
                titled = table.sample.columns[layout.value or 0].role in ITEMS
                found += (
                    [((same, titled or of_items, share, score), table, layout)] if share else []
                )
    found.sort(key=lambda entry: entry[0], reverse=True)
    rest = [entry for entry in found if entry[0][0] and entry[2] == found[0][2]]  # in several parts
    return [(table.grid, layout) for _, table, layout in rest or found[:1]]
