import json
import stat

from inkling.core.validation import Entry
from tests.made_up import DIARY, ESSAY, long_text
from tests.sites import Site
from tests.support import receive, run, send, until


def test_the_first_start_sets_up_a_private_data_folder_and_no_account(site):
    assert site.http("/readyz")[0] == 200
    assert "createsuperuser" in site.log
    assert len((site.data / "secret-key").read_text()) >= 50
    assert not any(path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) for path in [site.data, *site.data.iterdir()])


def test_debug_is_off_and_unknown_hosts_are_refused(site):
    status, page = site.http("/nowhere")
    assert (status, "URLconf" in page) == (404, False)
    assert site.http("/", Host="elsewhere.invalid")[0] == 400


def test_rows_left_by_a_crash_are_scored_at_the_next_start(tmp_path, tiny, tiny_scorer):
    texts = [long_text(3000), ESSAY, DIARY]
    with Site(tmp_path, tiny) as site:
        key = (site.data / "secret-key").read_text()
        with site.held(), site.socket() as socket:
            for text in texts:
                send(socket, text)
            ids = [receive(socket)["id"] for _ in texts]
            site.kill()
        assert [row["status"] for row in site.rows()] == ["pending"] * 3

        site.start()
        until(lambda: all(row["status"] == "done" for row in site.rows()))
        for id_, text in zip(ids, texts, strict=True):
            assert site.http(f"/api/v1/predictions/{id_}")[1].items() >= tiny_scorer.score([Entry(text, {})]).items()
        assert (site.data / "secret-key").read_text() == key

        page = site.http("/")[1]
        assert ('id="age"' in page, 'id="income"' in page, page.count("data-trait=")) == (True, False, 3)
    assert site.process.returncode == 0


def test_a_database_of_version_0_1_opens_whole_and_its_work_goes_on(tmp_path, tiny):
    site, key, now = Site(tmp_path, tiny), "a" * 32, "'2027-01-02 10:00:00'"
    assert run("migrate", "predictor", "0002", **site.settings).returncode == 0
    record = {"id": "1", "text": DIARY, "place": "", "author": "ann", "demographics": {}, "labels": {}, "error": None}
    with site.database() as database:
        database.execute(
            "INSERT INTO predictor_submission (id, visitor, source, status, review, attempts, created_at, queued_at, "
            "model, note_codes, demographics, wants_effect, lengths, text) "
            f"VALUES (?, '', 'api', 'pending', 'flagged', 1, {now}, {now}, '', '', ?, 0, '[]', ?)",
            [key, '{"age": 30}', ESSAY],
        )
        database.execute(
            "INSERT INTO predictor_batch (id, visitor, name, status, created_at, by_author, total, scored, refused, "
            f"model, scales) VALUES ('{key[1:]}b', '', 't.csv', 'pending', {now}, 1, 1, 0, 0, '', '{{}}')"
        )
        database.execute(
            f"INSERT INTO predictor_batchrow (batch_id, author, record) VALUES ('{key[1:]}b', 'ann', ?)",
            [json.dumps(record)],
        )
    with site:
        assert until(lambda: site.http(f"/api/v1/predictions/{key}")[1].get("prompt")) == "A person, age is 30."
        assert site.finished({"id": f"{key[1:]}b"}).items() >= {"scored": 1, "refused": 0}.items()
        assert [(row["text"], row["review"]) for row in site.rows()] == [(ESSAY, "flagged")]


def test_a_model_that_cannot_load_stops_serve_with_advice(tmp_path):
    done = run("serve", "--port", 0, INKLING_DATA_DIR=tmp_path, INKLING_MODEL=tmp_path / "absent")
    assert done.returncode == 1
    assert "INKLING_MODEL" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_first_start_without_a_network_says_so(tmp_path):
    offline = {"HF_HOME": tmp_path / "empty", "HF_HUB_OFFLINE": 1, "INKLING_CACHE_DIR": tmp_path / "cache"}
    done = run("serve", "--port", 0, INKLING_DATA_DIR=tmp_path, **offline)
    assert done.returncode == 1
    assert "network connection" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_port_in_use_stops_serve(site, tmp_path, tiny):
    done = run("serve", "--port", site.port, INKLING_DATA_DIR=tmp_path, INKLING_MODEL=tiny)
    assert done.returncode == 1
    assert "--port" in done.stderr
