"""`docs/deployment.md` and the Compose file, carried out natively."""

import json
import re
import ssl
import subprocess
import sys
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from signal import SIGTERM

import pytest
import urllib3
import yaml
from websockets.sync.client import connect

from tests.made_up import DIARY, ESSAY, write_csv
from tests.services import PATH, free_port, program
from tests.sites import Site
from tests.support import MANAGE, ROOT, Process, ask, environment, run, until

DOC = (ROOT / "docs" / "deployment.md").read_text()


def block(words):
    (found,) = [code for code in re.findall(r"```\w+\n(.*?)```", DOC, re.DOTALL) if words in code]
    return found


def bash(code, cwd, **settings):
    script = f'inkling() {{ "{MANAGE[0]}" "{MANAGE[1]}" "$@"; }}\n{code}'
    done = run(script, program=["bash", "-ec"], cwd=cwd, PATH=PATH, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def fill(site):
    """Put some of everything into a site. Return a function that shows what any site holds of it."""
    with site.socket(additional_headers={"Cookie": "inkling_visitor=ann"}) as socket:
        key = ask(socket, f"Café 😀 {ESSAY}", age=30)["result"]["id"]
    table = write_csv(site.folder / "t.csv", [{"id": "007", "text": DIARY}, {"id": "b", "text": "Short."}])
    batch = site.finished(site.upload("/api/v1/batches", {"file": table})[1])["id"]
    site.shell(
        "user = User.objects.create_user('rae'); user.groups.add(Group.objects.get(name='Reviewers'));"
        "Review.objects.create(submission=Submission.objects.get(), reviewer=user, state='flagged', comment='Hm')"
    )
    review = (
        "SELECT comment, username, codename FROM predictor_review JOIN auth_user ON auth_user.id = reviewer_id "
        "JOIN auth_user_groups ON user_id = reviewer_id JOIN auth_group_permissions USING (group_id) "
        "JOIN auth_permission ON auth_permission.id = permission_id ORDER BY codename"
    )
    return lambda other: (
        json.dumps(other.http(f"/api/v1/predictions/{key}")),
        other.download(f"/api/v1/batches/{batch}/results?format=jsonl"),
        "Café 😀" in other.http("/history/", Cookie="inkling_visitor=ann")[1],
        other.sql(review),
    )


@pytest.mark.parametrize("way", ["sqlite", "postgresql", "from sqlite to postgresql"])
def test_a_site_is_restored_or_moved_whole(way, tmp_path, tiny, postgres):
    program("sqlite3")
    (tmp_path / "new").mkdir()
    new = Site(tmp_path / "new", tiny, postgres=postgres if "postgresql" in way else None)
    with Site(tmp_path, tiny, postgres=postgres if way == "postgresql" else None) as old:
        shown = fill(old)
        before = shown(old)
        if " to " not in way:
            bash(block(".backup" if way == "sqlite" else "pg_dump"), tmp_path, **old.settings)
    if " to " in way:
        bash(block("dumpdata"), tmp_path, **new.settings | {"INKLING_DATA_DIR": old.data})
    else:
        bash(block(".restore" if way == "sqlite" else "pg_restore"), tmp_path, **new.settings)
    with new:
        assert shown(new) == before
        assert (before[2], len(before[3])) == (True, 2)
        assert new.http("/api/v1/predictions", {"text": DIARY})[0] == 200
        assert not any(path.stat().st_mode & 0o077 for path in [new.data, *new.data.iterdir()])


def test_the_https_settings_pass_djangos_deployment_checks(tmp_path):
    assert "no issues (0 silenced)" in bash(block("INKLING_HTTPS=") + "inkling check --deploy", tmp_path)
    assert "security.W" in bash("inkling check --deploy", tmp_path)


def test_the_site_works_behind_nginx(tmp_path, tiny):
    port, name = free_port(), "localhost"
    settings = dict(re.findall(r"export (\w+)=(.*)", block("INKLING_HTTPS=")))
    key = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -keyout key.pem -out certificate.pem"
    subprocess.run([program("openssl"), *key.split()], cwd=tmp_path, check=True, capture_output=True)
    trust = ssl.create_default_context(cafile=tmp_path / "certificate.pem")
    with Site(tmp_path, tiny, **settings) as site, ExitStack() as stack:
        server = block("proxy_pass").replace("listen 443", f"listen 127.0.0.1:{port}")
        server = server.replace(":8000", f":{site.port}").replace("/etc/inkling", str(tmp_path))
        spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        main = "daemon off; pid pid; error_log stderr notice; events {}"
        (tmp_path / "nginx.conf").write_text(f"{main} http {{ access_log off; {spools} {server} }}")
        nginx = Process(tmp_path / "log-nginx", "start worker process")
        nginx.start([program("nginx"), "-e", "stderr", "-p", tmp_path, "-c", tmp_path / "nginx.conf"])
        stack.callback(nginx.kill, SIGTERM)

        origin = f"https://{name}:{port}"
        browser = urllib.request.build_opener(
            urllib.request.HTTPSHandler(context=trust),
            urllib.request.HTTPCookieProcessor(),
            urllib.request.ProxyHandler({}),
        )
        home = browser.open(origin)
        assert all("Secure" in cookie for cookie in home.headers.get_all("Set-Cookie"))
        assert "max-age" in home.headers["Strict-Transport-Security"]
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', home.read().decode())[1]
        form = urllib.parse.urlencode({"text": ESSAY, "csrfmiddlewaretoken": token}).encode()
        assert "/results/" in browser.open(urllib.request.Request(origin, form, {"Origin": origin})).url
        with connect(f"wss://{name}:{port}/ws/predict/", ssl=trust, origin=origin, proxy=None) as socket:
            assert ask(socket, ESSAY)["type"] == "result"
        assert site.http("/readyz")[0] == 200
        assert urllib3.request("GET", site.url, redirect=False).status == 301


def compose(folder):
    for name in ("docker-compose.yml", "Dockerfile"):
        (folder / name).write_bytes((ROOT / name).read_bytes())
    return run("config", program=[program("docker-compose")], cwd=folder)


def test_compose_needs_its_secrets_and_publishes_one_port(tmp_path):
    assert "_PASSWORD" in compose(tmp_path).stderr
    bash(block("openssl rand").splitlines()[0], tmp_path)
    services = yaml.safe_load(compose(tmp_path).stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["migrate"]
    assert not any("container_name" in service for service in services.values())  # which would forbid --scale
    assert re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE) == ["inkling"]


def test_the_commands_of_compose_make_a_working_site(tmp_path, tiny, postgres):
    bash(block("openssl rand").splitlines()[0], tmp_path)
    services = yaml.safe_load(compose(tmp_path).stdout)["services"]
    site, redis_port = Site(tmp_path), free_port()
    site.port = free_port()
    site.url = f"http://127.0.0.1:{site.port}"
    native = {
        "postgresql://inkling@postgres:5432/inkling": postgres.create(),
        "@redis:": "@127.0.0.1:",
        "0.0.0.0": "127.0.0.1",
    }
    ports = {"6379": redis_port, "8000": site.port, "5432": postgres.port}

    def local(word):
        word = re.sub(rf"\b({'|'.join(ports)})\b(?!/inkling)", lambda found: str(ports[found[0]]), str(word))
        for old, new in native.items():
            word = word.replace(old, new)
        return word

    def call(name, words, folder="data"):
        first, *rest = map(local, words)
        start = {"inkling": MANAGE, "python": [sys.executable], "CMD-SHELL": ["sh", "-c"]}.get(first, [first])
        variables = {key: local(value) for key, value in services[name]["environment"].items()}
        variables |= {
            "INKLING_MODEL": tiny,
            "INKLING_DATA_DIR": tmp_path / folder,
            "PATH": PATH,
            "no_proxy": "127.0.0.1",
        }
        return [*start, *rest], environment(**variables)

    def succeeds(name, words):
        command, env = call(name, words)
        return subprocess.run(command, env=env, capture_output=True).returncode == 0

    def is_healthy(name):
        return succeeds(name, [word for word in services[name]["healthcheck"]["test"] if word != "CMD"])

    with ExitStack() as stack:

        def up(name, ready, number=1, more=()):
            process = Process(tmp_path / f"log-{name}-{number}", ready, cwd=tmp_path)
            command, env = call(name, [*services[name]["command"], *more], f"{name}-{number}")
            process.start(command, env=env)
            stack.callback(process.kill)

        assert (is_healthy("postgres"), is_healthy("redis"), is_healthy("web")) == (True, False, False)
        program("redis-server")
        up("redis", "Ready to accept", more=["--bind", "127.0.0.1", "--port", "6379"])
        assert succeeds("migrate", services["migrate"]["command"])
        up("web", "ready at")
        assert (is_healthy("worker"), site.http("/readyz")[0]) == (False, 503)
        for number in (1, 2):
            up("worker", "worker is ready", number)
        assert all(map(is_healthy, ["redis", "web", "worker"]))
        assert until(lambda: site.http("/readyz")[0] == 200)
        with site.socket() as socket:
            assert ask(socket, ESSAY)["type"] == "result"


def test_web_processes_that_start_together_migrate_once(tmp_path, tiny, postgres):
    (tmp_path / "other").mkdir()
    first = Site(tmp_path, tiny, postgres=postgres)
    second = Site(tmp_path / "other", tiny, DATABASE_URL=first.settings["DATABASE_URL"])
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        list(pool.map(stack.enter_context, [first, second]))
        key = first.http("/api/v1/predictions", {"text": ESSAY})[1]["id"]
        assert second.http(f"/api/v1/predictions/{key}")[1]["status"] == "done"
