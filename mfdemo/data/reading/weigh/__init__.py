"""Stage 3: every plausible reading of a grid is scored, and one must pass and clearly win."""

from dataclasses import dataclass, replace

from mfdemo.data.dataset import DataError
from mfdemo.data.reading.options import ROLES, column_named
from mfdemo.data.reading.questions import Doubt, Question
from mfdemo.data.reading.tables import Grid, Layout, Options
from mfdemo.data.reading.weigh import long, wide
from mfdemo.data.reading.weigh.columns import Candidate, Sample
from mfdemo.data.reading.weigh.header import find_header
from mfdemo.data.reading.words import owner


@dataclass(frozen=True, eq=False)
class Weighed:
    grid: Grid
    options: Options
    book: str | None
    sample: Sample
    best: Candidate
    rivals: list[Candidate]  # those that are worth offering, best first

    def trusted(self) -> Layout:
        """The reading that passes and clearly beats the rest, with the options set. Or it asks."""
        (layout, score, objection), file = self.best, self.grid.file
        if objection or any(rival.score > score - 1 for rival in self.rivals[1:]):
            verdict = "is in doubt" if self.rivals else "is no table of plays or ratings"
            words = f"{file} {verdict}: {objection or 'it can be read in several ways'}."
            raise Question(words, Doubt.LAYOUT, file, *map(_as_options, self.rivals[:5]))
        given = {k: v for k, v in self.options.items() if k not in ("separator", *ROLES["pairs"])}
        layout = replace(layout, **{"person": owner(file, layout.columns[-1]), **given})
        kept = {*layout.answers, *(column_named(n, layout.columns, file) or 0 for n in layout.keep)}
        answers = kept - {column_named(name, layout.columns, file) for name in layout.without}
        unused = sorted({*layout.unused, *kept} - answers)
        return replace(layout, answers=sorted(answers), unused=unused)


def weigh(grid: Grid, options: Options, book: str | None) -> Weighed:
    base = replace(find_header(grid, options.get("header")), **grid.dialect)
    if len(grid) <= base.start:
        raise DataError(f"{grid.file} holds no rows of data.")
    if len(base.columns) == 3 and not options.keys() & {"form", *ROLES["pairs"]}:
        glance = Sample(grid, base, 1)  # three usual names in the usual order leave no doubt
        if plain := long.plainly_named(glance):
            return Weighed(grid, options, book, glance, plain, [plain])
    sample = Sample(grid, base, min(max(100_000 // len(base.columns), 50), 1000))
    told = [role for role in ROLES["pairs"] if role in options]
    places = {role: column_named(options[role], base.columns, grid.file) for role in told}
    chosen = {role: None if n is None else sample.columns[n] for role, n in places.items()}
    found = list(wide.wide(sample, chosen))
    scale = [sample.columns[n] for n in found[0].layout.answers]
    scale = scale if len(scale) >= (2 if base.header else 5) else []
    found += [*long.pairs(sample, chosen, scale), *long.history(sample, chosen, scale)]
    found += long.names(sample, chosen)
    forms = [options["form"]] if "form" in options else [f for f in ROLES if {*told} <= {*ROLES[f]}]
    settled = "form" in options or {"listener", "item"} <= {*chosen}  # the user has overruled us
    found = [c._replace(objection="") if settled else c for c in found if c.layout.form in forms]
    passing = [c for c in found if not c.objection]
    offered = passing or [c for c in found if c.layout.form == "pairs" or c.layout.answers[2:]]
    none = Candidate(replace(base, form=forms[0]), 0, "no columns fit a listener and an item")
    best = max(offered, key=lambda c: c.score, default=none)
    rivals = [c for c in offered if c.score > best.score - 3 and (passing or c.score > 2)]
    return Weighed(grid, options, book, sample, best, sorted(rivals, key=lambda c: -c.score))


def _as_options(rival: Candidate) -> Options:
    layout, names = rival.layout, dict(enumerate(rival.layout.columns))
    return {"form": layout.form} | {r: names.get(getattr(layout, r)) for r in ROLES[layout.form]}
