import itertools
import random
import re
import textwrap
import tracemalloc
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest
from shared_data import SHARED, needs_shared

from bench.studies.tokenization import read_gold, score
from fastsr.text import Tokenizer
from fastsr.text.tokenizer import CUT_CHARACTERS, CUT_RUN, CUT_TOKENS

# A bar stands for the space between two sentences.
ENGLISH = [
    "The cat sat on the mat.|It didn't purr.|Why not?|Nobody knows!",
    "Dr. Li met Mr. J. R. Doe at 5 p.m. Monday in St. Paul.|They talked.",
    "She moved to the U.S.|Her brother joined the U.S. Army.",
    "At 5 p.m. Mr. Li left.|He was home by 6 p.m.|Mrs. Li was not.",
    "Acme Inc. fell 3.5%.|See Fig. 2 and No. 7, e.g. Table 1.",
    "I said no.|Pears, plums, etc.|Bananas are out.",
    "We orbit the Sun.|Plants need it.",
    'He said, "Stop."|"Why?" she asked.|"Go!" Ann Lee shouted.|"Now?"|Ann left.',
    "It won (twice!) Monday.|(That is rare.)|Fans cheered.",
    "It is old. [3] [4, 5]|It is big.[citation needed]|So it stays.",
    "Well... maybe not...|The end . . . or is it?",
    "lol ok.|see you there!|are you coming?|i am :)",
    "That was fun! 🎉|Thanks :)|We left.",
    "Yahoo! is a company.|Visit example.org.|It works.",
    "1. Mix the flour.|2. Bake it.",
    "The patient lacks vitamin D.|Doctors advise more sun.|J. Smith and Ann K. Lee agree.",
    "She got an A.|Teachers smiled, as did I.|Parents read a book by I. Newton.",
    "It is written in C.|Programmers of Gen Z.|Users of drive D.|Ask J. Carruthers or T. Richardson.",
]


def texts(document, language="en"):
    return [sentence.text for sentence in Tokenizer(language).stream([document])]


def described(sentences):
    return [(s.words, s.text, s.spans, s.base, s.line, s.newpar, s.glued, s.multiwords) for s in sentences]


def visible(text):
    return re.sub(r"[-\s\xad\u200d]", "", text)


@pytest.mark.parametrize("marked", ENGLISH)
def test_english(marked):
    assert texts(marked.replace("|", " ")) == marked.split("|")


@pytest.mark.parametrize("marked", ENGLISH)
def test_wrapping_moves_no_boundary(marked):
    for width in (1, 12, 30):
        wrapped = textwrap.fill(
            marked.replace("|", " "), width, break_long_words=False, break_on_hyphens=False
        )
        assert [text.replace("\n", " ") for text in texts(wrapped)] == marked.split("|")


@pytest.mark.parametrize(
    ("space", "marked"),
    [
        ("", "他说：“你好。”|她笑了！|“真的吗？”"),
        ("", "「行く。」と言った。|雨だ。"),
        (" ", "كيف حالك؟|أنا بخير.|شكرا"),
        (" ", "वह आया।|मैं गया।"),
        (" ", "M. Roux dit : « Bonjour ! »|Il part."),
        (" ", "Er kam am 3. Mai bzw. später.|Dr. Roth nicht."),
        (" ", "Hon satte sig.|Sig. Rossi kom kl. 12."),
        (" ", "Hola.|¿Qué tal?|¡Bien!"),
    ],
)
def test_other_languages(space, marked):
    assert texts(marked.replace("|", space), "und") == marked.split("|")


@pytest.mark.parametrize("blank", ["\n\n", "\r\n\r\n", "\r\r", " \n \t\n ", "\u2029"])
def test_a_blank_line_always_ends_a_sentence(blank):
    assert texts(f"Ask Dr.{blank}no title{blank}") == ["Ask Dr.", "no title"]


def test_list_items_are_sentences():
    assert texts("Bring:\n- a hat\n- a coat\n\nSteps:\n1. mix\n2. bake\n\nSoon\n• tea") == [
        *("Bring:", "- a hat", "- a coat"),
        *("Steps:", "1. mix", "2. bake"),
        *("Soon", "• tea"),
    ]


def test_a_list_inside_a_sentence():
    marked = "Pack these: 1. a tent, 2. a stove and 3. a map.|We need 1. food and 2. water.|I have 2.|Go."
    assert texts(marked.replace("|", " ")) == marked.split("|")


@pytest.mark.parametrize(
    "marked",
    [
        "Do this: a. wash, b. dry and c. fold.|Then rest.",
        "Steps: i. go, ii. stop, iii. wait and iv. go on.|Good.",
        "We need: a. Bread and b. Milk.|Take plan b.|It works.",
        "The answer is: a.|The others are wrong.|so do i.|we left.",
    ],
)
def test_a_lettered_list_inside_a_sentence(marked):
    assert texts(marked.replace("|", " ")) == marked.split("|")


def test_lettered_lines_are_sentences():
    lines = ["Bring:", "a. a hat", "b. a coat.", "Then:", "i) mix", "ii) bake"]
    assert texts("\n".join(lines)) == lines
    assert texts("One thing:\ni.e. a hat") == ["One thing:\ni.e. a hat"]


def test_a_stop_with_no_space_after_it():
    sentences = Tokenizer("en").stream(["it was sunny.so we swam.it's cold. He left.She stayed.\n\nGo."])
    assert [(s.text, s.newpar, s.glued) for s in sentences] == [
        ("it was sunny.", True, True),
        ("so we swam.", False, True),
        ("it's cold.", False, False),
        ("He left.", False, True),
        ("She stayed.", False, False),
        ("Go.", True, False),
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "i was late.|no one cared.|in fact.|me too.|be good.|people talk",
        "try google.it or amazon.in and then notes.txt or items.first today",
    ],
)
def test_a_stop_without_a_space_is_told_from_an_address(marked):
    assert texts(marked.replace("|", "")) == marked.split("|")


def test_offsets_and_lines():
    sentences = Tokenizer("en").stream(["\r\n One\r\ntwo. Three.\r\n\r\n😀 Four"])
    assert [(s.text, s.base, s.line) for s in sentences] == [
        ("One\r\ntwo.", 3, 2),
        ("Three.", 13, 3),
        ("😀 Four", 23, 5),
    ]


@pytest.mark.parametrize("language", ["en", "und"])
def test_chunking_leaves_no_trace_and_nothing_is_lost(language):
    chance, tokenizer = random.Random(1), Tokenizer(language)
    pieces = [
        *"     \n\n\r..?!\"'()[]-:。”我と12D\u200d\u0301\xad",
        "so",
        "The",
        "cat",
        "Dr",
        "U.S",
        "Ann",
        "said",
        "👍",
        "Sun",
    ]
    for _ in range(500):
        document = "".join(chance.choices(pieces, k=60))
        whole = list(tokenizer.stream([document]))
        cut = chance.randrange(len(document))
        assert described(tokenizer.stream(iter(document))) == described(whole)
        assert described(tokenizer.stream([document[:cut], "", document[cut:]])) == described(whole)
        assert visible("".join(word for s in whole for word in s.words)) == visible(document)
        for s in whole:
            offsets = [s.base + offset for offset in array("i", s.spans)]
            slices = [document[a:b] for a, b in zip(offsets[::2], offsets[1::2], strict=True)]
            assert list(map(visible, s.words)) == list(map(visible, slices))
            assert s.text == document[offsets[0] : offsets[-1]]


@pytest.mark.parametrize(
    "marked", ["It sat.| T", "It sat.|\n\n", "it sat.| then ", "It sat|\r\n\r", "你好。|她"]
)
def test_a_sentence_comes_before_the_next_chunk_is_pulled(marked):
    def pipe():
        yield marked.replace("|", "")
        pytest.fail("the tokenizer waited for more")

    assert next(Tokenizer("en").stream(pipe())).text == marked.partition("|")[0]


def peak_memory(chunks):
    tracemalloc.start()
    try:
        count = sum(1 for _ in Tokenizer("en").stream(chunks))
        return count, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_is_flat():
    count, peak = peak_memory(["The cat sat on the mat. " * 40_000])
    assert (count, peak < 1_000_000) == (40_000, True)
    count, peak = peak_memory(itertools.repeat(" " * 10_000, 300))
    assert (count, peak < 1_000_000) == (0, True)


@pytest.mark.parametrize(
    "unit", ["word ", "x", "(", '"', ". ", "a.", "a-", "a@", "[1", ":)", "\u0301", "🇫🇷", "Dr. "]
)
def test_a_megabyte_without_boundaries(unit):
    document = unit * (1_000_000 // len(unit))
    sentences = list(Tokenizer("en").stream([document]))
    assert max(map(len, sentences)) <= CUT_TOKENS
    assert max(len(word) for s in sentences for word in s.words) <= 2 * CUT_RUN + 1
    for words in ([word for s in sentences for word in s.words], Tokenizer("en").sentence(document).words):
        assert "".join(words) == document.replace(" ", "")


def test_only_the_longest_sentences_are_cut():
    assert [len(s) for s in Tokenizer("en").stream(["a " * (CUT_TOKENS + 7)])] == [CUT_TOKENS, 7]
    assert texts("a" + " " * CUT_CHARACTERS + "b") == ["a", "b"]


def test_threads_share_a_tokenizer():
    tokenizer, document = Tokenizer("en"), " ".join(ENGLISH * 40).replace("|", " ")
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: described(tokenizer.stream([document])), range(8)))
    assert results == [described(tokenizer.stream([document]))] * 8


@needs_shared
def test_accuracy_on_gum():
    text, gold = read_gold(SHARED / "treebanks/en-gum/dev.conllu.gz")
    tokens, sentences = score(gold, [sentence.words for sentence in Tokenizer("en").stream([text])])
    assert tokens >= 99.5
    assert sentences >= 93
