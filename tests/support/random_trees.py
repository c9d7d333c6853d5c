"""Random trees, for comparing fast code with naive code."""


def random_brackets(rng, length, labels=("S", "NP", "VP", "PP"), tags=("DT", "NN", "VB"), first=0):
    """Return a phrase over the words w{first}, w{first + 1}, ..., with unary chains and flat stretches."""
    cuts = sorted(rng.sample(range(1, length), min(length - 1, rng.choice([0, 1, 1, 1, 2, 3]))))
    children = [
        f"({rng.choice(tags)} w{first + start})"
        if end - start == 1 and rng.random() < 0.7
        else random_brackets(rng, end - start, labels, tags, first + start)
        for start, end in zip([0, *cuts], [*cuts, length], strict=True)
    ]
    return f"({rng.choice(labels)} {' '.join(children)})"


def random_heads(rng, length):
    """Return the heads of a dependency tree with one root, which is seldom projective."""
    order = rng.sample(range(1, length + 1), length)
    heads = [0] * length
    for i, word in enumerate(order[1:], 1):
        heads[word - 1] = rng.choice(order[:i])
    return heads
