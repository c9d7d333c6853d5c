"""The shipped models for languages other than English."""

import io
import os

import pytest
from udtools import Validator

import fastsr
from fastsr.cli import main
from fastsr.model import bundled

# Two sentences each, with their words, and the lemma and the subject of the first one's root.
TEXTS = {
    "es": (
        "El ministro viajó a EE. UU. después del verano. Quiere explicárselo al presidente.",
        "El ministro viajó a EE. UU. después de el verano .|Quiere explicar se lo a el presidente .",
        ("viajar", "ministro"),
    ),
    "fr": (
        "M. Dupont parle du projet, c.-à-d. de l'école. Il va au marché.",
        "M. Dupont parle de le projet , c.-à-d. de l' école .|Il va à le marché .",
        ("parler", "M."),
    ),
    "ja": (
        "学生が東京で本を買った。明日は雨です。",
        "学生 が 東京 で 本 を 買っ た 。|明日 は 雨 です 。",
        ("買う", "学生"),
    ),
    "ko": (
        "학생들이 학교에서 책을 읽었다. 날씨가 좋습니다.",
        "학생들이 학교에서 책을 읽었다 .|날씨가 좋습니다 .",
        ("읽+었+다", "학생들이"),
    ),
    "nl": (
        "De kinderen speelden in de tuin. Het kost 3,50 euro.",
        "De kinderen speelden in de tuin .|Het kost 3,50 euro .",
        ("spelen", "kinderen"),
    ),
    "pt": (
        "O governo falou do plano na reunião. Trata-se de um erro.",
        "O governo falou de o plano em a reunião .|Trata se de um erro .",
        ("falar", "governo"),
    ),
    "ru": (
        "Дети читали книги в школе. Кто-то пришёл!",
        "Дети читали книги в школе .|Кто-то пришёл !",
        ("читать", "Дети"),
    ),
}
CODES = [name.removesuffix("-ud") for name in bundled.BUNDLED if not name.startswith("en")]
UNTIDY = "\n\n".join([*(text for text, _, _ in TEXTS.values()), "12\n000 (a) 👩‍👩‍👧 http://a.org/b ...", "?"])


@pytest.mark.parametrize("code", CODES)
def test_a_model_parses_raw_text_and_reads_no_other(code, monkeypatch):
    text, words, (lemma, subject) = TEXTS[code]
    paths, read = [], bundled.map_bytes
    monkeypatch.setattr(bundled, "map_bytes", lambda path: paths.append(path) or read(path))
    parser = fastsr.Parser(f"{code}-ud")
    assert paths == [bundled.model_path(f"{code}-ud")]
    assert os.path.getsize(paths[0]) <= 4_500_000

    trees = list(parser.parse_text(text))
    assert "|".join(" ".join(tree.words) for tree in trees) == words
    root = trees[0].root
    assert (root.lemma, root.upos) == (lemma, "VERB")
    assert [word.text for word in root.children if word.relation == "nsubj"] == [subject]


@pytest.mark.parametrize("code", CODES)
def test_any_text_gives_valid_conllu(code, tmp_path):
    source, output, messages = tmp_path / "text.txt", tmp_path / "out.conllu", io.StringIO()
    source.write_text(UNTIDY, "utf-8")
    main(["parse", f"{code}-ud", str(source), "-o", str(output)], standalone_mode=False)
    state = Validator(lang="ud", level=2, output=messages).validate_files([str(output)])
    assert state.passed(), messages.getvalue()
