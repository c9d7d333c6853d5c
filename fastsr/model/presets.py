"""Presets are data: templates, sizes and an optimizer, for each stage and for the encoder."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Recipe:
    """How to build and train one network. `morph.*` in a template stands for each attribute in turn."""

    templates: tuple[str, ...]
    hidden: int
    widths: dict[str, int] = field(default_factory=dict)  # by embedding table; see `width`
    min_count: int = 2  # rarer spellings are unknown
    optimizer: str = "adam"
    batch: int = 256  # transitions per update
    learning_rate: float = 0.003
    decay: float = 0.0  # the paper's α
    scheduled: bool = True  # The rate also follows training/schedule.py.
    weight_decay: float = 0.02
    embedding_range: float = 0.1
    dropout: float = 0.0
    input_dropout: float = 0.0
    word_dropout: float = 0.25  # a word seen n times reads as unknown with probability this / (this + n)
    sparsity: float = 0.0  # an L1 penalty on the hidden layer, since inactive units cost nothing
    negligible: float = 0.0  # in online training, a smaller error is learned from only now and then
    explore_prob: float = 0.9  # p
    explore_every: int = 1  # the paper's k
    explore_after: int = 1  # the slides' k: this many epochs come first
    patience: int = 3  # epochs without a better dev score before training stops
    max_epochs: int = 40

    def width(self, table: str, values: int) -> int:
        """Size an embedding. Table 4 of the paper covers morphological attributes."""
        if table.startswith("morph."):
            return 4 if values <= 8 else 8 if values <= 32 else 16
        return self.widths.get(table, 16)


@dataclass(frozen=True)
class EncoderRecipe:
    """A BiLSTM that all the stages read. It trains with them, on batches of sentences."""

    widths: dict[str, int]  # of the embeddings that it reads, by spelling
    units: int = 128  # in each direction
    layers: int = 2
    batch: int = 640  # tokens, or fewer on a small treebank
    learning_rate: float = 0.003
    weight_decay: float = 0.03
    embedding_range: float = 0.5
    input_dropout: float = 0.3
    dropout: float = 0.3
    min_count: int = 2
    word_dropout: float = 1.5


@dataclass(frozen=True)
class Preset:
    recipes: dict[str, Recipe]  # by transition system, or else by layer; other layers bring their own
    encoder: EncoderRecipe | None = None


def reads(addresses: str, fields: str) -> tuple[str, ...]:
    return tuple(f"{address}:{field}" for address in addresses.split() for field in fields.split())


TAGGER = Recipe(
    templates=(
        *reads("q0", "form lower shape prefix1 prefix2 prefix3 suffix1 suffix2 suffix3 suffix4"),
        *reads("q0-1 q0+1", "lower shape suffix3"),
        *reads("q0+1", "suffix1"),
        *reads("q0-2 q0+2", "lower shape"),
        *reads("s0 s1", "analysis"),
    ),
    hidden=128,
    widths={"lower": 32, "shape": 8, "prefix1": 8, "suffix1": 8},
    learning_rate=0.004,
    dropout=0.1,
    input_dropout=0.25,
    word_dropout=1.0,
    explore_prob=0.5,
    patience=2,
    max_epochs=20,
)

TABLE_6 = (
    *reads("s0 s0.l s0.r s1 s1.l s1.r s2", "category tag form"),
    *reads("q0 q0+1 q0+2 q0+3", "tag form"),
    *reads("s0 s1 q0 q0+1", "morph.*"),
)

# The rate, α, k and p are from Table 5's grid.
PAPER = Recipe(
    templates=TABLE_6,
    hidden=512,
    widths={"form": 32},
    min_count=1,
    optimizer="asgd",
    batch=1,
    learning_rate=0.02,
    decay=1e-6,
    scheduled=False,
    weight_decay=0.0,
    embedding_range=0.01,
    negligible=0.25,
    explore_every=8,
    explore_after=0,
    max_epochs=24,
)

FAST = Recipe(
    templates=(
        *reads("s0 s0.l s0.r s1 s1.l s1.r s2 s3", "category"),
        *reads("s0 s1", "length"),
        *reads("s0 s1 q0 q0+1", "tag lower morph.*"),
        *reads("s0.l s0.r s1.l s1.r s2 q0+2 q0-1", "tag lower"),
        *reads("q0+3 q0+4 s0.first s0.first-1", "tag"),
        *reads("s0 q0", "suffix3 shape"),
    ),
    # Parsing pays for each hidden unit at every step, but for an embedding only when it folds it into rows.
    hidden=192,
    widths={"lower": 40, "shape": 8, "length": 8, "category": 32, "tag": 24},
    dropout=0.03,
    input_dropout=0.22,
    word_dropout=1.0,
    sparsity=3e-4,
)

_ARCS = (
    *reads("s0 s1 q0 q0+1", "tag xpos lower morph"),
    *reads("s2 q0+2 s0.l1 s0.r1 s1.r1", "xpos lower"),
    *reads("s3 q0+3 q0+4 s0.l2 s0.r2", "xpos"),
    *reads("s0.l1 s0.l2 s0.r1 s0.r2 s1.l1 s1.l2 s1.r1 s1.r2 s0.r1.l1 s1.r1.l1", "relation"),
    *reads("s0 s1", "distance valency"),
    *reads("s0 q0", "suffix3 shape"),
    *reads("s1.l1", "lower"),
)
_FRONT = (*reads("q0.l1", "relation xpos lower"), *reads("q0.l2", "relation xpos"))

FAST_ARCS = replace(
    FAST,
    templates=_ARCS,
    widths={"lower": 32, "shape": 8, "distance": 8, "valency": 8},
    dropout=0.1,
    input_dropout=0.25,
)


def _row_preset(tagger: Recipe, constituents: Recipe, arcs: Recipe) -> Preset:
    # Only in arc-hybrid does the buffer's front have dependents to look at.
    parsers = {"constituents": constituents, "dependencies": arcs}
    parsers["arc-hybrid"] = replace(arcs, templates=arcs.templates + _FRONT)
    return Preset({"tagging": tagger} | parsers)


ENCODER = EncoderRecipe(
    {"lower": 72, "shape": 16}
    | {"prefix1": 8, "prefix2": 8, "prefix3": 12, "prefix4": 16, "prefix5": 16}
    | {"suffix1": 8, "suffix2": 12, "suffix3": 16, "suffix4": 16, "suffix5": 16}
)

ACCURATE_TAGGER = Recipe(
    templates=("q0:context", "s0:analysis"),
    hidden=128,
    learning_rate=0.002,
    dropout=0.1,
    explore_prob=0.5,
)

ACCURATE = Recipe(
    templates=(
        *reads("q0 s0 s1 s0.first s0.last s1.first", "context"),
        *reads("s0 s0.l s0.r s1 s1.l s1.r s2", "category"),
        *reads("s0 s1", "length"),
    ),
    hidden=256,
    widths={"length": 8, "category": 24},
    learning_rate=0.0015,
    dropout=0.15,
    input_dropout=0.1,
    max_epochs=60,
    patience=10,
)

ACCURATE_ARCS = replace(
    ACCURATE,
    templates=(
        *reads("q0 s0 s1 s2 s0.r1", "context"),
        *reads("s0.l1 s0.l2 s0.r1 s1.l1 s1.r1 q0.l1 q0.l2", "relation"),
        *reads("s0 s1", "distance"),
    ),
    widths={"distance": 8},
)

PRESETS = {
    "paper": _row_preset(
        replace(TAGGER, scheduled=False),
        PAPER,
        replace(PAPER, templates=_ARCS, widths=FAST_ARCS.widths, explore_every=1, explore_after=1),
    ),
    # Half of tagging is the output layer, whose cost follows the number of active units.
    "fast": _row_preset(replace(TAGGER, sparsity=FAST.sparsity), FAST, FAST_ARCS),
    "accurate": Preset(
        {"tagging": ACCURATE_TAGGER, "constituents": ACCURATE, "dependencies": ACCURATE_ARCS},
        ENCODER,
    ),
}
