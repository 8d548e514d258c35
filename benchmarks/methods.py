"""The methods on Essays, for all authors and for those on whom no setting was chosen: the 2nd, 4th, 6th and so on."""

import numpy as np

from inkling.workflows.comparison import measures, report
from inkling.workflows.comparison.outcome import Design, compare, interval

from . import corpora

if __name__ == "__main__":  # each method's process imports this module
    parser = corpora.parser(__doc__)
    parser.add_argument("--methods", nargs="+", default=["cues", "cnn", "probe"])
    options = parser.parse_args()
    design = Design(folds=10, seed=2027, by_author=False, classes="halves", shuffle=False)
    found = compare([options.data / corpora.ESSAYS], None, options.methods, design)
    print(report.as_text(found))
    for name, entrant in found.entrants.items():
        said, truth = (entrant.predicted[1::2] > 0.5) * 1.0, found.study.labels[1::2]
        each = [measures.of_classes(a, b, 2, range(len(a)))["accuracy"] for a, b in zip(said.T, truth.T, strict=True)]
        accuracy = np.mean(each, axis=0)
        print(f"{name}, on the other half: {accuracy[0]:.1%}, {interval(accuracy)}")
