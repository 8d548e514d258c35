import csv
import io
import json
import tracemalloc

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from inkling.core.errors import InputError
from inkling.files.labels import read_labels
from inkling.files.records import read_records, stream_records, with_gold

ROWS = [["007", 'Café, then “home”;\nit’s "late".', "22"], ["b", "Second\ttext", ""]]
SCALES = {"openness": (1, 7), "stability": (1, 7)}


def saved(rows, delimiter=",", **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, **options).writerows(rows)
    return stream.getvalue()


def read(folder, content, name="t.csv", encoding="utf-8"):
    (folder / name).write_bytes(content.encode(encoding))
    return read_records(folder / name)


def cells(records):
    return [[record.id, record.text, record.demographics["age"]] for record in records]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, encoding, delimiter):
    rows = [["Survey, spring"], [], ["ID", " Text ", "AGE"], ROWS[0], ["", "", ""], ROWS[1], []]
    assert cells(read(tmp_path, saved(rows, delimiter), encoding=encoding)) == ROWS


def test_a_workbook_and_json_lines_read_the_same(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["A cover sheet"])
    sheet = workbook.create_sheet()
    for row in [["Survey"], ["id", "text", "age"], [*ROWS[0][:2], 22], ROWS[1][:2]]:
        sheet.append(row)
    workbook.save(tmp_path / "t.XLSX")
    lines = [{"id": "007", "text": ROWS[0][1], "demographics": {"age": 22}}, {"id": "b", "text": ROWS[1][1]}]
    assert cells(read_records(tmp_path / "t.XLSX")) == ROWS
    assert cells(read(tmp_path, "\r\n\r\n".join(map(json.dumps, lines)), "t.jsonl")) == ROWS


@given(texts=st.lists(st.text('ab ,;|\t"\n\ré'), min_size=1, max_size=5), delimiter=st.sampled_from(",;\t"))
def test_any_cell_comes_back(tmp_path_factory, texts, delimiter):
    content = saved([["id", "text"], *enumerate(texts)], delimiter)
    assert [record.text for record in read(tmp_path_factory.getbasetemp(), content)] == [t.strip() for t in texts]


@given(st.text(st.characters(categories=["L", "S", "P"]), min_size=1, max_size=30))
@example("™")
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, word):
    text = f"We said {word} and left."
    assert read(tmp_path_factory.getbasetemp(), text, "t.txt")[0].text == text


def test_a_quotation_mark_in_an_unquoted_tsv_swallows_no_row(tmp_path):
    records = read(tmp_path, 'id\ttext\n1\t"Never, he said\n2\tShe said "why" twice\n')
    assert [record.text for record in records] == ['"Never, he said', 'She said "why" twice']


def test_a_single_column_keeps_its_commas(tmp_path):
    assert [record.text for record in read(tmp_path, 'text\nWell, yes\n"No, never"\n')] == ["Well, yes", "No, never"]


def test_a_row_with_too_many_cells_fails_alone(tmp_path):
    bad, good = read(tmp_path, "id,text\n1,Well, yes\n2,No\n")
    assert (bad.error.code, good.error) == ("bad_row", None)


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("id,body\n1,Hello\n", "t.csv", "column named 'text'"),
        ("text,Text\na,b\n", "t.csv", "more than one"),
        ("id,text\n", "t.csv", "no texts"),
        ('id,text\n1,"open\n2,b\n', "t.csv", "line 2"),
        ('{"text": "a"}\n[1]\n', "t.jsonl", "line 2"),
        ("not a zip", "t.xlsx", "xlsx"),
    ],
)
def test_an_unusable_file_names_its_cause(tmp_path, content, name, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content, name)


def test_a_folder_gives_a_record_per_text_file(tmp_path):
    for name in ("b.txt", "a.MD", "c.png"):
        (tmp_path / name).write_text(f"In {name}")
    assert [(record.id, record.text) for record in read_records(tmp_path)] == [
        ("a.MD", "In a.MD"),
        ("b.txt", "In b.txt"),
    ]


def test_neuroticism_is_turned_into_stability(tmp_path):
    yes_no = read_labels(read(tmp_path, "#AUTHID,TEXT,cNEU\na,x,y\nb,x,N\n"), SCALES)["stability"]
    real = read_labels(read(tmp_path, "text;neuroticism\nx;5,5\nx;1\n"), SCALES)["stability"]
    assert (yes_no.values.tolist(), yes_no.binary) == ([0, 1], True)
    assert (real.values.tolist(), real.binary) == ([2.5, 7], False)


def test_gold_labels_follow_their_ids_and_must_be_complete(tmp_path):
    records, gold = read(tmp_path, "id,text\na,x\nb,y\n"), tmp_path / "gold.csv"
    gold.write_text("id,openness\nb,2\na,6\n")
    assert [record.labels["openness"] for record in with_gold(records, gold)] == ["6", "2"]
    for content in ("openness\n2\n", "id,openness\nb,2\nc,6\n"):
        gold.write_text(content)
        with pytest.raises(InputError) as caught:
            with_gold(records, gold)
        assert caught.value.code == "gold_mismatch"


def test_the_tasks_gold_file_has_conscientiousness_before_openness(tmp_path):
    (tmp_path / "gold.tsv").write_text("7.0\t7.0\tanger\t1.5\t2.5\t3.5\t4.5\t5.5\t1\t2\t3\t4\n")
    labels = with_gold(read(tmp_path, "text\nx\n"), tmp_path / "gold.tsv")[0].labels
    assert [labels[trait] for trait in ("conscientiousness", "openness", "empathic_concern")] == ["1.5", "2.5", "4"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_file_is_read_rightly(tmp_path, encoding):
    assert read(tmp_path, "text\n" + "plain words\n" * 50_000 + "Café’s\n", encoding=encoding)[-1].text == "Café’s"


def test_rows_are_streamed_in_flat_memory(tmp_path):
    (tmp_path / "t.tsv").write_text("id\ttext\n" + f"1\t{'word ' * 200}\n" * 20_000)
    next(stream_records(tmp_path / "t.tsv"))
    tracemalloc.start()
    count = sum(1 for _ in stream_records(tmp_path / "t.tsv"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 1e6) == (20_000, True)


def test_a_spreadsheets_unicode_text_is_a_table_and_prose_with_a_title_is_not(tmp_path):
    assert cells(read(tmp_path, saved([["id", "text", "age"], *ROWS], "\t"), "t.txt", "utf-16")) == ROWS
    assert len(read(tmp_path, "Essay\nIt rained, hard.\nWe left.\n", "t.txt")) == 1
