"""What frozen encoders make of each text, kept in a work folder. No label is read here."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModelForSequenceClassification

from predictor.scoring.backbone import Checkpoint, fetch
from predictor.scoring.batches import Batch
from predictor.scoring.encoder import Layer, Top, split
from predictor.scoring.traits import Floats
from predictor.scoring.windows import Passage, Windower
from predictor.training.precision import mixed_precision
from predictor.training.work import Tensors, Work, once

XSMALL = ("cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24")
BASE = ("cross-encoder/nli-deberta-v3-base", "6c749ce3425cd33b46d187e45b92bbf96ee12ec7")
LAYERS = 10
_CPU = torch.device("cpu")

# One for each trait, in the order of `TRAITS`.
HYPOTHESES = (
    "I am curious and full of ideas.",
    "I am careful and well organised.",
    "I am outgoing and enthusiastic.",
    "I am warm and kind to people.",
    "I am calm and rarely upset.",
    "I try to see the other person's side.",
    "I feel helpless and afraid.",
    "I imagine myself in their place.",
    "I feel sorry for people who suffer.",
)


@torch.no_grad()
def _in_batches(passages: Sequence[Passage], read: Callable[[Batch], Tensor]) -> Tensor:
    order = np.argsort([len(passage.ids) for passage in passages])
    groups = tqdm(np.array_split(order, len(order) // 6 + 1), mininterval=10, leave=False)
    with mixed_precision(_CPU):
        outputs = torch.cat([read(Batch.of([passages[at] for at in group], _CPU)).float() for group in groups])
    return outputs[np.argsort(order)]


def mean_states(work: Work, backbone: tuple[str, str], texts: list[str]) -> Floats:
    """[texts, layers + 1, hidden]: each text's mean state after the embeddings and after each layer."""

    def compute() -> Tensors:
        checkpoint = Checkpoint.load(fetch(*backbone), LAYERS)
        trunk, _ = split(checkpoint.model, 0)
        windower = Windower(checkpoint.tokenizer(), 192)

        def read(batch: Batch) -> Tensor:
            states = [trunk.embeddings(batch.ids)]
            for layer in trunk.lower.layers:
                states.append(Top([cast(Layer, layer)])(states[-1], batch.padding))
            return torch.stack([batch.mean(each) for each in states], 1)

        windows = [windower.cut(text) for text in texts]
        means = _in_batches([windower.passage("", window) for own in windows for window in own], read)
        each = zip(means.split([len(own) for own in windows]), windows, strict=True)
        pooled = [np.average(rows.numpy(), 0, [len(window.ids) for window in own]) for rows, own in each]
        return {"states": torch.tensor(np.array(pooled, np.float32))}

    return once(work.path("means", backbone, texts), compute)["states"].numpy()


def entailments(work: Work, texts: list[str]) -> Floats:
    """[texts, hypotheses * 3]: the NLI model's logits for each text as the premise of each hypothesis."""

    def compute() -> Tensors:
        model = AutoModelForSequenceClassification.from_pretrained(fetch(*XSMALL)).eval().requires_grad_(False)
        tokenizer = Checkpoint.load(fetch(*XSMALL), 1).tokenizer()
        trunk, _ = split(model.deberta, 0)
        pairs = [Passage(tuple(tokenizer.encode(text, each).ids), 1) for text in texts for each in HYPOTHESES]
        logits = _in_batches(pairs, lambda batch: model.classifier(model.pooler(trunk.of(batch))))
        return {"logits": logits.reshape(len(texts), -1)}

    return once(work.path("entailments", HYPOTHESES, texts), compute)["logits"].numpy()
