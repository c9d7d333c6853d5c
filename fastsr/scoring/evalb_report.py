"""EVALB's report, column for column, since scripts read it."""

from typing import NamedTuple

from fastsr.scoring.results import BracketCounts, percent

VALID, ERROR, SKIPPED = range(3)  # EVALB's "Stat." column

_RULE = "=" * 76
_HEADER = (
    "  Sent.                        Matched  Bracket   Cross        Correct Tag",
    " ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy",
)


class Outcome(NamedTuple):
    """One sentence's row."""

    length: int
    status: int
    matched: int = 0
    gold: int = 0
    predicted: int = 0
    crossings: int = 0
    words: int = 0
    tags: int = 0
    cause: str = ""


def total(outcomes: list[Outcome]) -> BracketCounts:
    counts = BracketCounts(sentences=len(outcomes))
    for row in outcomes:
        counts.errors += row.status == ERROR
        if row.status == VALID:
            counts.add(row.matched, row.gold, row.predicted, row.words, row.tags)
    return counts


def _summary(title: str, outcomes: list[Outcome]) -> list[str]:
    scores = total(outcomes).scores()
    crossings = [row.crossings for row in outcomes if row.status == VALID]
    counts = {
        "Number of sentence": scores.sentences,
        "Number of Error sentence": scores.errors,
        "Number of Skip  sentence": sum(row.status == SKIPPED for row in outcomes),
        "Number of Valid sentence": len(crossings),
    }
    figures = {
        "Bracketing Recall": scores.recall,
        "Bracketing Precision": scores.precision,
        "Bracketing FMeasure": scores.f1,
        "Complete match": scores.exact_match,
        "Average crossing": sum(crossings) / max(len(crossings), 1),
        "No crossing": percent(crossings.count(0), len(crossings)),
        "2 or less crossing": percent(sum(count <= 2 for count in crossings), len(crossings)),
        "Tagging accuracy": scores.tag_accuracy,
    }
    return [
        "",
        f"-- {title} --",
        *(f"{name:<26}= {value:6d}" for name, value in counts.items()),
        *(f"{name:<26}= {value:6.2f}" for name, value in figures.items()),
    ]


def report(outcomes: list[Outcome], cutoff: int) -> str:
    rows = [
        f"{number:4d}  {row.length:3d}    {row.status}  "
        f"{percent(row.matched, row.gold):6.2f} {percent(row.matched, row.predicted):6.2f}   "
        f"{row.matched:3d}    {row.gold:3d}  {row.predicted:3d}    {row.crossings:3d}   "
        f"{row.words:4d}  {row.tags:4d}   {percent(row.tags, row.words):6.2f}"
        for number, row in enumerate(outcomes, 1)
    ]
    counts = total(outcomes)
    scores = counts.scores()
    totals = (
        f"{'':16}{scores.recall:6.2f} {scores.precision:6.2f} {counts.matched:6d} {counts.gold:5d} "
        f"{counts.predicted:5d}  {sum(row.crossings for row in outcomes):5d}  "
        f"{counts.words:5d} {counts.tags:5d}   {scores.tag_accuracy:6.2f}"
    )
    short = [row for row in outcomes if row.length <= cutoff]
    summaries = [*_summary("All", outcomes), *_summary(f"len<={cutoff}", short)]
    return "\n".join([*_HEADER, _RULE, *rows, _RULE, totals, "=== Summary ===", *summaries]) + "\n"
