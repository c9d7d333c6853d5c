"""The entry point behind `nlp.add_pipe("fastsr")`.

spaCy imports this for every pipeline that it makes, with or without fastsr, so it loads no parser and
claims no attribute.
"""

from typing import Any

from fastsr.extras import require


@require("spacy").Language.factory(  # type: ignore[untyped-decorator]
    "fastsr", default_config={"model": "en", "beam": 1, "retag": False}
)
def make_component(nlp: Any, name: str, model: str, beam: int, retag: bool) -> Any:
    from fastsr.integrations.spacy import Component

    return Component(model, beam, retag)
