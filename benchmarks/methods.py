"""Compares the methods on Essays: for all authors, and for every second one, on whom no setting was chosen."""

import numpy as np

from inkling.evaluation.metrics import EVEN_CHANCE, class_metrics, interval, yes_or_no
from inkling.workflows.comparison import report
from inkling.workflows.comparison.outcome import Design, compare

from . import corpora

if __name__ == "__main__":  # each method's process imports this module
    parser = corpora.parser(__doc__)
    parser.add_argument("--methods", nargs="+", default=["cues", "cnn", "probe"])
    options = parser.parse_args()
    design = Design(folds=10, seed=2027, by_author=False, classes="halves", shuffle=False)
    comparison = compare([options.data / corpora.ESSAYS], None, options.methods, design)
    print(report.as_text(comparison))
    labels = comparison.dataset.labels[1::2]  # [authors, traits], of the 2nd, 4th, 6th and so on
    authors = range(len(labels))
    for name, run in comparison.runs.items():
        predicted = yes_or_no(run.predicted[1::2], EVEN_CHANCE)
        by_trait = [
            class_metrics(predicted_classes, true_classes, 2, authors)["accuracy"]
            for predicted_classes, true_classes in zip(predicted.T, labels.T, strict=True)
        ]
        accuracy = np.mean(by_trait, axis=0)  # [1 + resamples]
        print(f"{name}, on the other half: {accuracy[0]:.1%}, {interval(accuracy)}")
