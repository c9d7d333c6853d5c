"""EVALB's parameter files."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from fastsr.errors import InputError


@dataclass
class Parameters:
    labelled: bool = True
    cutoff: int = 40
    deleted: set[str] = field(default_factory=set)
    deleted_for_length: set[str] = field(default_factory=set)
    quote_tags: set[str] = field(default_factory=set)
    # Equivalence is symmetric but, as in EVALB, not transitive.
    equal_labels: dict[str, set[str]] = field(default_factory=dict)
    equal_words: dict[str, set[str]] = field(default_factory=dict)


def parse_parameters(lines: Iterable[str], path: str) -> Parameters:
    parameters = Parameters()
    numbers = {"DEBUG": 0, "MAX_ERROR": 0, "CUTOFF_LEN": parameters.cutoff, "LABELED": 1}
    sets = {
        "DELETE_LABEL": parameters.deleted,
        "DELETE_LABEL_FOR_LENGTH": parameters.deleted_for_length,
        "QUOTE_LABEL": parameters.quote_tags,
    }
    pairs = {"EQ_LABEL": parameters.equal_labels, "EQ_WORD": parameters.equal_words}
    rows = [(number, line.split()) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:  # EVALB would score with its defaults, and the figures would pass for the intended ones.
        raise InputError("the file is empty", path)
    for number, (key, *values) in rows:
        if key.startswith("#"):
            continue
        if key in numbers:
            if not (values and values[0].isdecimal() and len(values[0]) < 19):
                raise InputError(f"{key} takes a whole number", path, number)
            numbers[key] = int(values[0])
        elif key in sets:
            if len(values) != 1:
                raise InputError(f"{key} takes one label, not {len(values)}", path, number)
            sets[key].add(values[0])
        elif key in pairs:
            if len(values) != 2:
                raise InputError(f"{key} takes two values, not {len(values)}", path, number)
            pairs[key].setdefault(values[0], set()).add(values[1])
            pairs[key].setdefault(values[1], set()).add(values[0])
        else:
            known = ", ".join([*numbers, *sets, *pairs])
            raise InputError(f"{key[:40]!r} is not one of EVALB's parameters ({known})", path, number)
    parameters.labelled, parameters.cutoff = bool(numbers["LABELED"]), numbers["CUTOFF_LEN"]
    return parameters
