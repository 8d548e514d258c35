"""Measures the cues of the reference corpus, against which the site shows how a visitor writes."""

import json

from inkling.methods import unusual
from inkling.training.recipe import load_recipe

from . import corpora

loaded = corpora.load(corpora.parser(__doc__).parse_args().data, load_recipe("default"), [corpora.ESSAYS])
texts = [" ".join(author.texts) for corpus in loaded for author in corpus.authors]
reference = {
    "corpora": [corpus.name for corpus in loaded],
    "authors": len(texts),
    "cues": unusual.measure_reference(texts),
}
unusual.REFERENCE_FILE.write_text(json.dumps(reference, indent=1) + "\n")
