import pickle
import unicodedata
from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastsr.errors import InputError
from fastsr.text import Tokenizer

ENGLISH = [
    ("The cat sleeps.", "The cat sleeps ."),
    ("I don't think it's Ann's; we'll see", "I do n't think it 's Ann 's ; we 'll see"),
    ("She can’t, won’t and shouldn’t’ve", "She ca n’t , wo n’t and should n’t ’ve"),
    ("DON'T touch the dogs' bowls", "DO N'T touch the dogs ' bowls"),
    ("cannot gonna wanna dont im dunno IM", "can not gon na wan na do nt i m du n no IM"),
    (
        "O'Neill's rock 'n' roll in the '90s, goin' on 'til 5",
        "O'Neill 's rock 'n' roll in the '90s , goin' on 'til 5",
    ),
    ("'Tis 'simple' stuff", "'T is ' simple ' stuff"),
    ("well-known non-stop e-mail co-op mid-1990s", "well - known non-stop e-mail co-op mid-1990s"),
    ("Dr. J. R. Li of Acme Inc., Ph.D., e.g. No. 5", "Dr. J. R. Li of Acme Inc. , Ph.D. , e.g. No. 5"),
    ("I said no. He left.", "I said no . He left ."),
    ("Pears, plums, etc.", "Pears , plums , etc ."),
    ("Is it in the U.S.?", "Is it in the U.S. ?"),
    ("She lives in the U.S.", "She lives in the U.S."),
    ("$1,234.50, €3m, US$5 or 12.5%", "$ 1,234.50 , € 3 m , US$ 5 or 12.5 %"),
    ("5kg at 10:30pm or 7a.m. on 3/4/2021", "5 kg at 10:30 pm or 7 a.m. on 3/4/2021"),
    ("the 21st, 1980s, 5G and H2O at -4 or .5", "the 21st , 1980s , 5G and H2O at -4 or .5"),
    ("1990-1995, 2020-01-31, 555-0100", "1990 - 1995 , 2020-01-31 , 555-0100"),
    ("AT&T and/or C++ w/o R&D", "AT&T and / or C++ w/o R&D"),
    ("(see https://example.org/a?b=1&c=2).", "( see https://example.org/a?b=1&c=2 ) ."),
    ("Mail a.b-c@my-host.example.org, or my-site.com.", "Mail a.b-c@my-host.example.org , or my-site.com ."),
    (
        "Sen. Doe (D., Ohio) sells Widget(r) at example.org/a(b)",
        "Sen. Doe ( D. , Ohio ) sells Widget ( r ) at example.org/a(b)",
    ),
    ("open notes.txt as a .pdf", "open notes.txt as a .pdf"),
    ("#win @ann_b #1", "#win @ann_b # 1"),
    ("``Well...'' he said--twice?!", "`` Well ... '' he said -- twice ?!"),
    ("fine :) ok:( <3 :-D", "fine :) ok :( <3 :-D"),
    ("I ❤️ it 👩‍👩‍👧 — “really”…", "I ❤️ it 👩‍👩‍👧 — “ really ” …"),
    ("wow👍🏽👍🇫🇷🇩🇪 1️⃣ #️⃣", "wow 👍🏽 👍 🇫🇷 🇩🇪 1️⃣ #️⃣"),
    ("《Title》 opens the line", "《 Title 》 opens the line"),
    ("It was late.Then Mr.Li came", "It was late . Then Mr. Li came"),
    ('\ufeff"Hi', '" Hi'),
    ("4K video, 8k, 3M, a 401k, $4K or 40K", "4K video , 8k , 3M , a 401k , $ 4 K or 40 K"),
    ("see example.it/page, amazon.in. or os.path", "see example.it/page , amazon.in . or os.path"),
    ("1. Mix well", "1. Mix well"),
]

OTHER = [
    ("L'homme qu’il voit aujourd'hui est-il là ?", "L' homme qu’ il voit aujourd'hui est-il là ?"),
    ("M. Roux paie 3,50 € dell'anno.", "M. Roux paie 3,50 € dell' anno ."),
    ("cannot gonna don't 5kg", "cannot gonna don't 5kg"),
    ("„Das gilt z.B. am 3. Mai.“", "„ Das gilt z.B. am 3. Mai . “"),
    ("¿Qué tal?", "¿ Qué tal ?"),
    ("मैं हिन्दी बोलता हूँ।", "मैं हिन्दी बोलता हूँ ।"),
    ("كيف حالك؟", "كيف حالك ؟"),
    ("我爱猫。", "我 爱 猫 。"),
]


def visible(text):
    return [c for c in text if not c.isspace() and c not in "-\u2010" and unicodedata.category(c) != "Cf"]


def spans(tokens):
    offsets = array("i", tokens.spans)
    return list(zip(offsets[::2], offsets[1::2], strict=True))


@pytest.mark.parametrize(("text", "words"), ENGLISH)
def test_english(text, words):
    assert Tokenizer("en").sentence(text).words == words.split(" ")


@pytest.mark.parametrize(("text", "words"), OTHER)
def test_other_languages(text, words):
    assert Tokenizer("und").sentence(text).words == words.split(" ")


@pytest.mark.parametrize("language", ["en", "fr"])
def test_decomposed_accents_stay_in_their_words(language):
    text = unicodedata.normalize("NFD", "Zoë à café.")
    words = Tokenizer(language).sentence(text).words
    assert [unicodedata.normalize("NFC", word) for word in words] == ["Zoë", "à", "café", "."]


def test_a_sentence_keeps_its_text_and_is_never_split():
    tokens = Tokenizer("en").sentence("  Go.\n\nStop. ")
    assert (tokens.text, tokens.base) == ("  Go.\n\nStop. ", 0)
    assert spans(tokens) == [(2, 4), (4, 5), (7, 11), (11, 12)]


@pytest.mark.parametrize("text", ["", " \t\n\u00a0"])
def test_no_words(text):
    tokens = Tokenizer("en").sentence(text)
    assert (tokens.words, tokens.spans) == ([], b"")


def test_bytes_are_refused():
    with pytest.raises(InputError, match="must be a string, not bytes"):
        Tokenizer("en").sentence(b"The cat")


def test_pickles():
    assert pickle.loads(pickle.dumps(Tokenizer("en"))).sentence("cannot").words == ["can", "not"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.text() | st.text("aAnst10.,:-'’\"()/@#&$w \u0301\u200d\xad\n\ud800👍。我"),
    st.sampled_from(["en", "fr"]),
)
def test_words_are_slices_and_nothing_is_lost(text, language):
    tokens = Tokenizer(language).sentence(text)
    assert all(tokens.words)
    slices = [text[start:end] for start, end in spans(tokens)]
    assert list(map(visible, tokens.words)) == list(map(visible, slices))
    assert visible("".join(tokens.words)) == visible(text)
    if "\n" not in text and "\r" not in text and text.isascii():
        assert (tokens.words, "".join(slices)) == (slices, "".join(text.split()))


@pytest.mark.parametrize(
    ("text", "words", "slices"),
    [
        ("The com\xadmit\xadtee\xad left", "The committee left", "The|com\xadmit\xadtee|left"),
        ("\u200bIt\u200b \u200b rains\u200b.\u200e", "It rains .", "It|rains|."),
        ("ap-\nproved regu- \r\n  lations", "approved regulations", "ap-\nproved|regu- \r\n  lations"),
        ("com\xad\nmittee, with-\nout", "committee , without", "com\xad\nmittee|,|with-\nout"),
        ("well-\nread, ice-\ncold", "well - read , ice - cold", "well|-|read|,|ice|-|cold"),
        ("non-\nstop Anglo-\nSaxon", "non-stop Anglo - Saxon", "non-\nstop|Anglo|-|Saxon"),
        ("pre-\nand post -\nwar", "pre - and post - war", "pre|-|and|post|-|war"),
        (
            "می\u200cخواهم 👩\u200d👧 o\u200ck",
            "می\u200cخواهم 👩\u200d👧 ok",
            "می\u200cخواهم|👩\u200d👧|o\u200ck",
        ),
        ("\x1b[01;32mIt\x1b[m rains", "It rains", "It|rains"),
        ("แมว\u200bนอน", "แมว นอน", "แมว|นอน"),
    ],
)
def test_layout_is_hidden_and_offsets_stay_exact(text, words, slices):
    tokenizer = Tokenizer(
        "en", {"ap", "proved", "approved", "with", "out", "without", "ice", "cold", "non", "stop"}
    )
    document = f"Fi\xadrst-\nly.\n\n{text}"
    for source, tokens in [
        (text, tokenizer.sentence(text)),
        (document, list(tokenizer.stream([document]))[1]),
        (document, list(tokenizer.stream(iter(document)))[1]),
    ]:
        assert tokens.words == words.split()
        assert [source[tokens.base + a : tokens.base + b] for a, b in spans(tokens)] == slices.split("|")
        assert [tokens.text[a:b] for a, b in spans(tokens)] == slices.split("|")
        assert tokens.line == (4 if source is document else None)


def test_words_that_are_written_as_one():
    tokens = Tokenizer("en").sentence("Ann's dogs' 'toys' cannot, shouldn't've")
    assert tokens.multiwords == [(0, 2, "Ann's"), (2, 4, "dogs'"), (7, 9, "cannot"), (10, 13, "shouldn't've")]
