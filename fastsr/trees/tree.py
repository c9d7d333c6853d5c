"""The public constituency tree: an immutable view of one node of a flat table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from fastsr.errors import InputError
from fastsr.extras import require
from fastsr.trees.convert import Row, flat_from_dict, flatten
from fastsr.trees.dependency import DependencyTree
from fastsr.trees.escapes import unescape, unescape_label
from fastsr.trees.flat import FlatTree, pack_phrases
from fastsr.trees.labels import parse_label
from fastsr.trees.notation import scan_brackets
from fastsr.trees.sentence import Sentence, Tokens, as_sentence
from fastsr.trees.tokens import copy_column, copy_morph, offsets, slice_tokens

if TYPE_CHECKING:
    from fastsr.drawing.picture import Picture

_REPR_LENGTH = 200


class Tree:
    """A phrase or a leaf. A leaf is one token: its label is its tag, and it has no children.

    >>> tree = Tree.fromstring("(ROOT (S (NP (DT The) (NN cat)) (VP (VBZ sleeps))))")
    >>> [phrase.text for phrase in tree.phrases("NP", "VP")]
    ['The cat', 'sleeps']
    """

    __slots__ = ("_flat", "_node")

    def __init__(self, flat: FlatTree, node: int = 0, /) -> None:
        if type(flat) is not FlatTree:
            raise TypeError(
                "a Tree comes from a Parser, fastsr.read, Tree.fromstring, from_dict or from_nltk"
            )
        self._flat = flat
        self._node = node

    @property
    def label(self) -> str:
        """The phrase's category, or the leaf's tag."""
        return self._flat.row(self._node)[0]

    @property
    def functions(self) -> tuple[str, ...]:
        """The function tags, such as ("SBJ",) for a subject."""
        if self._flat.functions is None:  # `fromstring` leaves them in the label
            return parse_label(self.label).functions
        return self._flat.function_tags(self._node)

    @property
    def children(self) -> list[Tree]:
        """The nodes right below this one, from left to right."""
        return [Tree(self._flat, child) for child in self._flat.children(self._node)]

    @property
    def parent(self) -> Tree | None:
        """The phrase right above this node; None for the root."""
        parent = self._flat.parent(self._node)
        return None if parent < 0 else Tree(self._flat, parent)

    @property
    def is_leaf(self) -> bool:
        """Whether this node is a token."""
        return self._node < 0

    @property
    def depth(self) -> int:
        """The number of phrases above this node."""
        return self._flat.depth(self._node)

    @property
    def start(self) -> int:
        """The index in the sentence of the first token."""
        return self._flat.row(self._node)[1]

    @property
    def end(self) -> int:
        """The index in the sentence just past the last token."""
        return self._flat.row(self._node)[2]

    @property
    def head(self) -> int | None:
        """The index in the sentence of the head token, if it is known."""
        head = self._flat.row(self._node)[3]
        return None if head < 0 else head

    @property
    def words(self) -> list[str]:
        """The tokens under this node, as they were given."""
        start, end = self._span()
        return self._flat.tokens.words[start:end]

    @property
    def tags(self) -> list[Any]:
        """The tag of each word."""
        return copy_column(self._flat.tokens.tags, *self._span())

    @property
    def lemmas(self) -> list[Any]:
        """The lemma of each word, or None where it has none."""
        return copy_column(self._flat.tokens.lemmas, *self._span())

    @property
    def dependencies(self) -> DependencyTree | None:
        """The whole sentence's dependency tree, if the model gave one."""
        return self._flat.dependencies

    @property
    def morph(self) -> list[dict[str, str]]:
        """The morphological attributes of each word."""
        return copy_morph(self._flat.tokens, *self._span())

    @property
    def sentence(self) -> Sentence:
        """The words, tags and attributes under this node, ready to be parsed."""
        return as_sentence(slice_tokens(self._flat.tokens, *self._span()))

    @property
    def start_char(self) -> int:
        """Where the node starts in the input text, or in `" ".join(words)` if words were given."""
        return self._flat.tokens.base + self._flat.characters(*self._span())[0]

    @property
    def end_char(self) -> int:
        """Where the node ends, in the same text as `start_char`."""
        return self._flat.tokens.base + self._flat.characters(*self._span())[1]

    @property
    def text(self) -> str:
        """The input from `start_char` to `end_char`."""
        tokens = self._flat.tokens
        if tokens.text is None or tokens.spans is None:
            return " ".join(self.words)
        start, end = self._flat.characters(*self._span())
        return tokens.text[start:end]

    @property
    def score(self) -> float | None:
        """The parse's summed log-probability; None below the root and for trees that were read."""
        score = None if self._node else self._flat.score
        return None if score is None else float(score)

    def subtrees(self) -> Iterator[Tree]:
        """Yield this node and all below it, leaves included, in pre-order."""
        for node in self._flat.preorder(self._node):
            yield Tree(self._flat, node)

    def phrases(self, *labels: str, which: Literal["all", "outermost", "innermost"] = "all") -> list[Tree]:
        """List the phrases with these labels (any, if none is given) at or below this node, in pre-order.

        "outermost" leaves out those inside another match, and "innermost" those that contain one.
        """
        if which not in ("all", "outermost", "innermost"):
            raise InputError(f"which must be 'all', 'outermost' or 'innermost', not {which!r}")
        if not all(isinstance(label, str) for label in labels):
            raise InputError("labels must be strings, each an argument of its own: phrases('NP', 'VP')")
        flat = self._flat
        found: list[int] = []
        for node, row in enumerate(flat.rows(self._node), self._node):
            if labels and row[0] not in labels:
                continue
            if which == "all" or not found or node >= flat.after(found[-1]):
                found.append(node)
            elif which == "innermost":
                found[-1] = node
        return [Tree(flat, node) for node in found]

    def format(self, *, functions: bool = False) -> str:
        """Write brackets on one line, like `str`. With `functions`, labels have their tags, as in NP-SBJ."""
        return self._flat.brackets(self._node, None, functions)

    def search(self, pattern: Any) -> list[Any]:
        """List the nodes at which a Tregex pattern matches, with this node as the root.

        `pattern` is a string or a `Pattern`. A Semgrex pattern gives Words of `dependencies`.
        """
        from fastsr.query import search

        return search(pattern, self)

    @classmethod
    def fromstring(cls, text: str) -> Tree:
        """Read one bracketed tree. Labels stay as they are written, and an unlabelled top becomes ROOT."""
        if not isinstance(text, str):
            raise InputError(f"expected a string of brackets, not {type(text).__name__}")
        tops = [top for _, top in scan_brackets(text.split("\n"))]
        if len(tops) != 1:
            raise InputError(f"expected one bracketed tree, but found {len(tops)}")
        return build_tree(*flatten(tops[0], _split_brackets))

    def to_dict(self) -> dict[str, Any]:
        """Describe the tree with flat lists that JSON can hold. Tokens count from this node's start."""
        flat, top = self._flat, self._node
        phrases = [
            {
                "label": label,
                "start": start,
                "end": end,
                "head": None if head < 0 else head,
                "parent": flat.parent(top + i) - top if i else None,
                "functions": [] if flat.functions is None else list(flat.functions[top + i]),
            }
            for i, (label, start, end, head) in enumerate(flat.rows(top))
        ]
        arcs = None if top else flat.dependencies
        record = {
            "words": self.words,
            "tags": self.tags,
            "morph": self.morph,
            "offsets": [list(pair) for pair in offsets(flat.tokens, *self._span())],
            "score": self.score,
            "phrases": phrases,
            "lemmas": self.lemmas,
            "dependencies": None if arcs is None else arcs.to_dict(),
        }
        if any(leaves := leaf_functions(self)):
            record["tag_functions"] = [list(functions) for functions in leaves]
        return record

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Tree:
        """Rebuild a tree from `to_dict`. In its `text`, whatever lay between the words is spaces."""
        flat = flat_from_dict(data)
        return Tree(flat, 0 if flat.nodes else ~0)

    def to_nltk(self) -> Any:
        """Return an `nltk.Tree` with the same labels and words."""
        nltk_tree, flat = require("nltk").Tree, self._flat
        built: dict[int, Any] = {}
        for node in flat.preorder(self._node):
            built[node] = nltk_tree(flat.row(node)[0], [flat.tokens.words[~node]] if node < 0 else [])
            if node != self._node:
                built[flat.parent(node)].append(built[node])
        return built[self._node]

    @classmethod
    def from_nltk(cls, tree: Any) -> Tree:
        """Copy an `nltk.Tree` whose words each have a tag above them, or are (word, tag) pairs."""
        nltk_tree = require("nltk").Tree

        def split(node: Any) -> tuple[str, list[Any]]:
            if isinstance(node, nltk_tree):
                return str(node.label()), [str(child) if isinstance(child, str) else child for child in node]
            if isinstance(node, tuple) and len(node) == 2 and all(isinstance(part, str) for part in node):
                return str(node[1]), [str(node[0])]
            raise InputError(f"expected an nltk.Tree, not {type(node).__name__}")

        return build_tree(*flatten(tree, split))

    def _span(self) -> tuple[int, int]:
        return self._flat.row(self._node)[1:3]

    def _identity(self) -> tuple[object, ...]:
        brackets = tuple(row[:3] for row in self._flat.rows(self._node))
        return tuple(self.words), tuple(self.tags), brackets

    def _picture(self) -> Picture:
        from fastsr.drawing.phrases import draw_phrases

        flat, nodes = self._flat, self._flat.preorder(self._node)
        places = {node: place for place, node in enumerate(nodes)}
        return draw_phrases(
            ["-".join((flat.row(node)[0], *flat.function_tags(node))) for node in nodes],
            [-1, *(places[flat.parent(node)] for node in nodes[1:])],
            [place for node, place in places.items() if node < 0],
            self.words,
            self.lemmas,
        )

    def _repr_svg_(self) -> str:
        from fastsr.drawing.picture import svg

        return svg(self._picture())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        if self._flat is other._flat and self._node == other._node:
            return True
        return self.label == other.label and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[type[Tree], tuple[FlatTree, int]]:
        return Tree, (self._flat, self._node)

    def __str__(self) -> str:
        return self._flat.brackets(self._node)

    def __repr__(self) -> str:
        text = str(self)
        return f"<Tree {text if len(text) <= _REPR_LENGTH else text[:_REPR_LENGTH] + '...'}>"


def _split_brackets(node: list[Any]) -> tuple[str, list[Any]]:
    children = [unescape(child) if isinstance(child, str) else child for child in node[1:]]
    return unescape_label(node[0]), children


def build_tree(
    tokens: Tokens,
    phrases: Iterable[Row],
    score: float | None = None,
    *,
    functions: Sequence[tuple[str, ...]] | None = None,
    dependencies: DependencyTree | None = None,
) -> Tree:
    """Make a tree from its phrases in pre-order, which the caller vouches for. flat.pxd explains the rest."""
    labels, nodes = pack_phrases(phrases)
    return Tree(FlatTree(tokens, labels, nodes, score, None, functions, dependencies), 0 if nodes else ~0)


def tokens_of(tree: Tree | DependencyTree) -> Tokens:
    """Return the tokens of the whole sentence, and no copy."""
    return tree._flat.tokens if isinstance(tree, Tree) else tree._tokens


def phrase_table(tree: Tree) -> list[Row]:
    """Return the phrases in pre-order, as `build_tree` takes them."""
    return tree._flat.rows(tree._node)


def phrase_functions(tree: Tree) -> list[tuple[str, ...]]:
    """Return the function tags of each row of `phrase_table`."""
    flat, top = tree._flat, tree._node
    return [] if top < 0 else [flat.function_tags(node) for node in range(top, flat.after(top))]


def leaf_functions(tree: Tree) -> list[tuple[str, ...]]:
    """Return the function tags of each word, or nothing if the tree has none at all."""
    flat = tree._flat
    return [] if flat.functions is None else [flat.function_tags(~token) for token in range(*tree._span())]


def as_root(tree: Tree) -> Tree:
    """Return the node as the top phrase of a sentence of its own. A leaf gets a ROOT above it."""
    if tree._node == 0:
        return tree
    functions = (phrase_functions(tree) or [()]) + leaf_functions(tree)
    return build_tree(
        slice_tokens(tree._flat.tokens, *tree._span()),
        phrase_table(tree) or [("ROOT", 0, 1, 0)],
        functions=functions if any(functions) else None,
    )
