import numpy as np
import toy

import fastsr
from bench.recipes import finishing
from fastsr.model.bundled import open_model
from fastsr.model.file import dump, load


def test_the_finished_model_lies_halfway_to_a_fine_tuned_one(toy_encoder_model, toy_treebank, monkeypatch):
    def recorded(first, second):
        pair.extend([first, second])
        return halfway(first, second)

    pair, halfway = [], finishing.halfway
    monkeypatch.setattr(finishing, "halfway", recorded)
    dev = list(fastsr.read(toy_treebank / "dev.mrg"))
    trees = [
        fastsr.Tree.fromstring(line) for line in toy.brackets(40, 5).replace("cat)", "lynx)").splitlines()
    ]
    finished = finishing.finish(open_model(toy_encoder_model).model, trees, dev, quiet=True)

    for part in (lambda m: m.encoder.weights["lstm0.forward.input"], lambda m: m.parser.weights["hidden"]):
        one, other = map(part, pair)
        assert np.abs(one - other).max() > 0.0005
        np.testing.assert_allclose(2 * part(finished), one + other, rtol=1e-3, atol=1e-6)
    parser = fastsr.Parser._of(load(dump(finished), "finished"))
    assert ("lynx" in pair[1].words, "lynx" in finished.words) == (True, False)
    assert fastsr.evaluate(dev, parser.parse_many(tree.words for tree in dev)).f1 > 85
