import pypdf
import pytest

from inkling.core.errors import InputError
from inkling.files.documents import read_document
from tests.made_up import write_docx, write_pdf


def test_a_docx_and_a_pdf_give_their_words(tmp_path):
    parts = ["It rained all day.", "We stayed in."]
    for path in (write_docx(tmp_path / "a.DOCX", parts), write_pdf(tmp_path / "a.pdf", parts)):
        assert read_document(path).split() == " ".join(parts).split()


@pytest.mark.parametrize(
    ("pages", "password", "code"), [(101, "", "too_many_pages"), (1, "", "empty_file"), (1, "x", "unreadable_file")]
)
def test_an_unusable_pdf_names_its_cause(tmp_path, pages, password, code):
    writer = pypdf.PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(100, 100)
    if password:
        writer.encrypt(password)
    writer.write(tmp_path / "a.pdf")
    with pytest.raises(InputError) as caught:
        read_document(tmp_path / "a.pdf")
    assert caught.value.code == code
