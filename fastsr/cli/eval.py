"""fastsr eval: score predicted trees against gold ones."""

import click

from fastsr.cli import options

_NAMES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "exact_match": "Exact match",
    "tag_accuracy": "Tag accuracy",
    "sentences": "Sentences",
    "errors": "Errors",
    "tokens_f1": "Tokens F1",
    "sentences_f1": "Sentences F1",
    "words_f1": "Words F1",
    "ufeats": "UFeats",
    "lemmas": "Lemmas",
    "functions_f1": "Functions F1",
}
_PROBLEMS_SHOWN = 10


@click.command("eval")
@click.argument("gold")
@click.argument("predicted")
@click.option(
    "--params",
    default="collins",
    show_default=True,
    metavar="collins|spmrl|FILE.prm",
    help="Rules for scoring brackets. A .prm file gives EVALB's own figures and report.",
)
@click.option("--align", is_flag=True, help="Allow other tokens and sentences than the gold ones.")
@click.option("--functions", is_flag=True, help="Also score function tags, such as SBJ.")
@options.as_json
@options.encoding
@click.pass_context
def command(
    ctx: click.Context,
    /,
    gold: str,
    predicted: str,
    params: str,
    as_json: bool,
    encoding: str | None,
    **flags: bool,
) -> None:
    """Score the trees in PREDICTED against those in GOLD.

    Bracketed trees get labelled precision, recall and F1; CoNLL-U gets UAS and LAS. Either file may be
    "-" for standard input. Unless a .prm file is used, a sentence that cannot be scored makes the status 1.
    """
    import json
    from dataclasses import asdict

    from fastsr.files.output import open_output
    from fastsr.scoring.evaluation import evaluate_fully

    scores, problems, report, more = evaluate_fully(gold, predicted, params, encoding, **flags)
    figures = asdict(scores) | (more or {})
    for problem in problems[:_PROBLEMS_SHOWN]:
        click.echo(f"not scored: {problem}", err=True)
    if len(problems) > _PROBLEMS_SHOWN:
        click.echo(f"not scored: {len(problems) - _PROBLEMS_SHOWN} more sentences", err=True)
    with open_output(None) as output:
        if as_json:
            output.write(json.dumps(figures) + "\n")
        elif report is not None:
            output.write(report)
        else:
            for key, value in figures.items():
                figure = f"{value:.2f}" if isinstance(value, float) else value
                output.write(f"{_NAMES.get(key, key.upper()):<13}{figure:>8}\n")
    if problems and report is None:
        ctx.exit(1)
