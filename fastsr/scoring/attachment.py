"""UAS, LAS and tagging accuracy, as the CoNLL 2018 scorer gives them on gold tokens."""

from operator import eq

from fastsr.scoring.alignment import Side, pair_up, problem, word_mismatch
from fastsr.scoring.results import AttachmentScores, Evaluation, percent
from fastsr.trees.dependency import DependencyTree


def score_attachments(gold: Side[DependencyTree], predicted: Side[DependencyTree]) -> Evaluation:
    pairs = pair_up(gold, predicted, lambda tree: bool(tree._tokens.words))
    problems = []
    words = heads = labels = upos = xpos = 0
    for number, (truth, parse) in enumerate(pairs, 1):
        length = len(truth._tokens)
        if not length:
            continue
        if parse is None or not parse._tokens.words:
            problems.append(problem(number, "has no parse", truth._tokens))
            continue
        if cause := word_mismatch(truth._tokens.words, parse._tokens.words, range(length)):
            problems.append(problem(number, cause, parse._tokens))
            continue
        words += length
        upos += sum(map(eq, truth.tags, parse.tags))
        xpos += sum(map(eq, truth.xpos, parse.xpos))
        arcs = zip(truth._heads, parse._heads, truth._labels, parse._labels, strict=True)
        for gold_head, head, gold_label, label in arcs:
            if head == gold_head:
                heads += 1
                labels += label == gold_label or label.partition(":")[0] == gold_label.partition(":")[0]
    scores = AttachmentScores(
        uas=percent(heads, words),
        las=percent(labels, words),
        upos=percent(upos, words),
        xpos=percent(xpos, words),
        sentences=len(pairs),
        errors=len(problems),
    )
    return Evaluation(scores, problems)
