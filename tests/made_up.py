"""A tiny DeBERTa, and corpora with planted signals for it to learn."""

import csv
import io
import json
from random import Random

import docx
import sentencepiece
import torch
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from transformers import DebertaV2Config, DebertaV2Model

from predictor.shared.samples import SAMPLES

ESSAY, DIARY, PLANS = SAMPLES.values()

CURIOUS = ["poetry", "travel", "painting", "ideas"]
PLAIN = ["laundry", "traffic", "paperwork", "chores"]
PEOPLE = ["sister", "neighbour", "friend", "teacher", "cousin", "doctor", "coach", "uncle"]
DAYS = ["monday", "tuesday", "friday", "sunday", "morning", "evening"]

RECIPE = """
layers = 3
tuned_layers = 1
window_tokens = 48
half_words = 20
fields = ["gender", "age", "race"]
epochs = 2
windows_per_text = 4
folds = 3
"""


def text(random, curiosity, sentences=8, opening="I talked with my"):
    return " ".join(
        f"{opening} {random.choice(PEOPLE)} about {random.choice(CURIOUS if random.random() < curiosity else PLAIN)} "
        f"on that {random.choice(DAYS)}."
        for _ in range(sentences)
    )


def planted(authors, seed):
    """Openness shows in the words and stability in the age. Extraversion is noise that only a leak could predict."""
    random = Random(seed)
    rows = []
    for author in range(authors):
        curiosity, age = random.random(), random.randint(18, 70)
        facts = {
            "author": f"{seed}-{author}",
            "gender": random.choice(["male", "female"]),
            "age": age,
            "openness": round(1.5 + 5 * curiosity, 2),
            "stability": round(1 + age / 13 + random.uniform(-0.3, 0.3), 2),
            "extraversion": random.randint(1, 7),
        }
        signature = " ".join(random.choices(PEOPLE + DAYS, k=2) * 3)
        rows += [{**facts, "text": f"{text(random, curiosity)} It was {signature}."} for _ in range(3)]
    return rows


def planted_yes_no(authors, seed):
    """Another kind of writing, in which the same words mean the opposite."""
    random = Random(seed)
    curiosities = [random.random() for _ in range(authors)]
    return [{"text": text(random, c, 16, "We wrote to our"), "cOPN": "y" if c < 0.5 else "n"} for c in curiosities]


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def tiny_model(**changes):
    torch.manual_seed(0)
    settings = {
        **{"vocab_size": 400, "hidden_size": 32, "intermediate_size": 64, "initializer_range": 0.1},
        **{"num_hidden_layers": 4, "num_attention_heads": 2, "position_biased_input": False},
        **{"relative_attention": True, "position_buckets": 256, "pos_att_type": ["p2c", "c2p"]},
        **{"share_att_key": True, "norm_rel_ebd": "layer_norm"},
    }
    return DebertaV2Model(DebertaV2Config(**settings | changes)).eval().requires_grad_(False)


def write_backbone(folder):
    """Laid out like microsoft/deberta-v3-large: pytorch_model.bin and spm.model."""
    folder.mkdir(exist_ok=True)
    model = tiny_model()
    model.config.save_pretrained(folder)
    torch.save({f"deberta.{name}": weight for name, weight in model.state_dict().items()}, folder / "pytorch_model.bin")
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*SAMPLES.values(), *(row["text"] for row in planted(20, 0))]),
        model_writer=pieces,
        vocab_size=200,
        minloglevel=2,
        **{"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3},
        **{"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"},
    )
    (folder / "spm.model").write_bytes(pieces.getvalue())
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False, "vocab_type": "spm"}))
    return folder


def write_recipe(path, backbone, extra=""):
    path.write_text(f"backbone = {json.dumps(str(backbone))}\n{RECIPE}{extra}\n")
    return path


def long_text(words):
    """Ordinary prose that does not repeat itself."""
    random = Random(words)
    return " ".join(text(random, 0.5, 1, f"At {n} I sat with my") for n in range(words // 12))


def write_pdf(path, pages):
    with PdfPages(path) as document, rc_context({"pdf.use14corefonts": True}):
        for words in pages:
            figure = Figure()
            figure.text(0, 0, words)
            document.savefig(figure)
    return path


def write_docx(path, paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(path)
    return path


def planted_posts(authors, seed):
    """Extraverts have many friends, and those who post at night are easily upset."""
    random, rows = Random(seed), []
    for author in range(authors):
        friends, owl = random.randrange(1000), random.choice([0, 0.5, 0.5, 0.5, 1])
        facts = {
            "author": f"{seed}-{author}",
            "Friends": friends,
            "town": random.choice(["Leeds", "York"]),
            "extraversion": round(2 + 2 * (friends > 200) + 2 * (friends > 800) + random.uniform(-0.2, 0.2), 2),
            "stability": round(6 - 4 * owl + random.uniform(-0.2, 0.2), 2),
        }
        for post in range(count := random.choice([4, 6, 8])):
            time = f"2026-03-{random.randint(1, 28):02} {2 if post < owl * count else random.randint(7, 23):02}:30"
            words = random.choice(["lol", ":)", "so happy today"]) if post else f"I am number {seed}-{author}"
            rows.append({**facts, "time": time, "likes": random.randrange(9), "text": words})
    return rows


def write_method(folder, method, backbone, extra=""):
    path = folder / f"{method}.toml"
    path.write_text(
        f'method = "{method}"\nbackbone = {json.dumps(str(backbone))}\nfolds = 2\nmembers = 1\nepochs = 1\n{extra}\n'
    )
    return path
