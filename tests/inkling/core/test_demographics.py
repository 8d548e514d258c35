import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkling.core.demographics import CATEGORIES, FIELDS, MAX_INCOME, merge, parse
from inkling.core.errors import InputError
from inkling.scoring.prompt import build_prompt


@pytest.mark.parametrize(
    ("field", "forms", "value"),
    [
        ("gender", ["F", " Female ", "woman", 2, 2.0, "2.0", "2,0"], 2),
        ("education", ["Bachelor’s degree", "bachelors", "bachelors_degree", 6], 6),
        ("age", [22, "22", "22.0", 22.9], 22),
        ("income", [50000, "$50,000", "50 000", "50\u00a0000", "50,000.00", "50000,0"], 50000),
        ("income", [0, "0", 0.0], 0),
    ],
)
def test_a_code_or_a_word_gives_the_same_value(field, forms, value):
    assert [parse({field: form}, FIELDS) for form in forms] == [{field: value}] * len(forms)


def test_every_label_is_accepted():
    for field, categories in CATEGORIES.items():
        for code, category in categories.items():
            assert parse({field: category.label}, FIELDS) == {field: code}


@pytest.mark.parametrize("missing", [None, "", " ", "NA", "unknown"])
def test_a_missing_value_is_absent(missing):
    assert parse(dict.fromkeys(FIELDS, missing), FIELDS) == {}


@pytest.mark.parametrize(
    ("demographics", "code"),
    [
        *(({"age": age}, "invalid_age") for age in (-1, 0, 121, "old", True, [22], float("inf"), 10**400)),
        *(({"income": income}, "invalid_income") for income in (-5, "lots", 1e12, "50.000")),
        *(({"gender": gender}, "unknown_category") for gender in ("robot", 3, 1.5, ["male"])),
        ({"gendr": "male"}, "unknown_field"),
        (["male"], "invalid_request"),
    ],
)
def test_an_impossible_value_has_its_code(demographics, code):
    with pytest.raises(InputError) as caught:
        parse(demographics, FIELDS)
    assert caught.value.code == code


@given(st.integers(0, MAX_INCOME))
def test_any_income_survives_formatting(income):
    assert parse({"income": f"${income:,}"}, FIELDS) == parse({"income": float(income)}, FIELDS) == {"income": income}


def test_a_field_that_the_model_does_not_read_is_dropped():
    assert parse({"race": "white", "age": 30}, ["age"]) == {"age": 30}


def test_the_first_value_given_for_an_author_counts():
    assert merge([{"age": 30}, {"age": 31, "gender": 1}]) == {"age": 30, "gender": 1}


def test_the_prompt_holds_whichever_fields_are_given():
    everything = {"income": 0, "age": 22, "race": 3, "education": 4, "gender": 2}
    assert build_prompt(everything) == "A female, with some college education, race is Black, age is 22, income is 0."
    assert build_prompt({"age": 22}) == "A person, age is 22."
    assert build_prompt({}) == ""


def test_the_papers_wording_is_its_template():
    given = {"gender": 2, "education": 4, "race": 3, "age": 22, "income": 100000}
    expected = "A female, with fourth grade education, third race, age is 22 and income is 100000."
    assert build_prompt(given, "paper") == expected


def test_values_as_statistics_programs_and_other_keyboards_write_them():
    given = {"gender": "Female.", "age": "２２", "income": "1e+05"}
    assert parse(given, FIELDS) == {"gender": 2, "age": 22, "income": 100_000}
