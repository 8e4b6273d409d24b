"""The built package, installed outside the checkout: on its own, and in projects made by `startproject`."""

import gc
import json
import re
import shutil
import sys
import zipfile
from pathlib import Path

import django
import psycopg
import pytest
from django.core.management import call_command

from hindsight.embedded.server import Server
from memory import testing
from tests.database import skip_fsync
from tests.platform.processes import ROOT, clean_env, run, wait_for

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
PACKAGES = ["memory", "consolidation", "hindsight"]
# The dependencies come from this environment, so nothing is downloaded.
PIP_INSTALL = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-compile"]
DOCUMENTED_APPS = re.search(r"^INSTALLED_APPS \+= .*", (ROOT / "docs/django.md").read_text(), re.M)[0]
FEWEST_APPS = ["django_q", "memory", "consolidation", *["django.contrib.postgres"] * (django.VERSION >= (6,))]
OFFLINE = f"HINDSIGHT_EMBEDDING_MODEL = {testing.EMBEDDING_MODEL!r}; HINDSIGHT_NLI_MODEL = ''"
FEWER_SWEEPS = f"import gc; gc.set_threshold({gc.get_threshold()[0]})"  # As in tests/settings.py.
MAIN_JOB = """
from consolidation.api import create_mental_model
from memory.api import retain
create_mental_model("acme", name="Depot", source_query="Depot?", refresh_after_consolidation=True)
retain("acme", ["The depot shuts at six.", "The depot closes at six."], background=True)
"""
BROWSE = ["shell", "--command", (HERE / "browse.py").read_text()]


def files_in(folder, names):
    found = (path for name in names for path in (folder / name).rglob("*"))
    return {str(path.relative_to(folder)) for path in found if path.is_file() and path.suffix != ".pyc"}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in [*PACKAGES, "templates"]:
        shutil.copytree(ROOT / name, folder / name, symlinks=True)
    for name in ["pyproject.toml", "README.md", "LICENSE", ".gitignore"]:
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    run([sys.executable, "-m", "build", "--no-isolation", "--outdir", dist, source])
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    run([*PIP_INSTALL, "--target", folder, wheel])
    return folder


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("data"))
    server.start()
    with psycopg.connect(server.url, autocommit=True) as connection:
        skip_fsync(connection)
    yield server
    server.stop()


class Host:
    def __init__(self, folder, site, postgres, template="template1"):
        self.folder, self.name, self.postgres = folder, folder.name, postgres
        self.options = {"cwd": folder, "env": clean_env(PYTHONPATH=site)}
        self.url = postgres.url.replace("/hindsight?", f"/{self.name}?")
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{self.name}" TEMPLATE "{template}"')
        call_command("startproject", "mysite", folder)

    def configure(self, *lines, user="hindsight"):
        database = {"ENGINE": "django.db.backends.postgresql", "NAME": self.name, "USER": user}
        database |= {"HOST": str(self.postgres.socket_dir), "PORT": 5432}
        with open(self.folder / "mysite/settings.py", "a") as settings:
            print(f"DATABASES = {{'default': {database}}}", *lines, FEWER_SWEEPS, sep="\n", file=settings)

    def manage(self, *commands, **options):
        """Run the commands in turn, in one process. Each is a line or a list of arguments."""
        lists = [command.split() if isinstance(command, str) else command for command in commands]
        script = f"import sys, manage\nfor sys.argv[1:] in {lists}: manage.main()"
        return run([sys.executable, "-c", script], **self.options, **options)

    def sql(self, query):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else None

    def has_learned(self):
        proofs = self.sql("SELECT proof_count FROM hindsight_unit WHERE fact_type = 'observation'")
        return proofs == [(2,)] and self.sql("SELECT 1 FROM hindsight_mental_model WHERE content ~ 'at six'")


@pytest.fixture
def empty_host(tmp_path_factory, site, postgres):
    return Host(tmp_path_factory.mktemp("host"), site, postgres)


@pytest.fixture(scope="module")
def template(tmp_path_factory, site, postgres):
    """A bare project's database, migrated by an owner who had to ask a superuser for pgvector."""
    host = Host(tmp_path_factory.mktemp("migrated"), site, postgres)
    host.sql(f'CREATE USER owner; ALTER DATABASE "{host.name}" OWNER TO owner; CREATE EXTENSION vector')
    host.configure(DOCUMENTED_APPS, user="owner")
    assert host.manage("migrate").stderr == ""
    return host.name


@pytest.fixture
def host(tmp_path_factory, site, postgres, template):
    return Host(tmp_path_factory.mktemp("host"), site, postgres, template)


def test_wheel_carries_every_file_and_templates_inside_an_app(wheel):
    expected = files_in(ROOT, PACKAGES) | {f"memory/{name}" for name in files_in(ROOT, ["templates"])}

    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected
    assert {f"{package}/py.typed" for package in PACKAGES} <= expected


def test_git_url_installs_the_same_files_as_the_wheel(source, site, tmp_path):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in [["init"], ["add", "."], ["commit", "--message=Test"]]:
        run([*git, *arguments], cwd=source, env=clean_env())

    run([*PIP_INSTALL, "--target", tmp_path, f"git+{source.as_uri()}"], env=clean_env())

    assert files_in(tmp_path, [*PACKAGES, "bin"]) == files_in(site, [*PACKAGES, "bin"])


def test_templates_are_found_in_a_checkout_and_in_an_editable_install(source, tmp_path):
    run([*PIP_INSTALL, "--target", tmp_path, "--editable", source], env=clean_env())
    name = next((ROOT / "templates").rglob("*.html")).relative_to(ROOT / "templates")
    find = f"""
import django.conf, django.template
django.conf.settings.configure(INSTALLED_APPS=["django_q", "memory"], SECRET_KEY="test")
django.setup()
loader = django.template.Engine(app_dirs=True).template_loaders[0]
print([origin.name for origin in loader.get_template_sources("{name}") if os.path.exists(origin.name)])
"""

    for folder in [source, tmp_path]:
        script = f"import os, site; site.addsitedir({str(folder)!r}){find}"
        found = run([sys.executable, "-c", script], cwd=tmp_path, env=clean_env()).stdout
        assert str(source / "memory/templates" / name) in found


def test_console_script_runs_the_demo_from_nothing_in_any_folder_and_again_without_change(
    site, new_server, tmp_path
):
    server = new_server(tmp_path / "share/django-hindsight")
    (folder := tmp_path / "elsewhere").mkdir()
    options = {"cwd": folder, "env": clean_env(PYTHONPATH=site, XDG_DATA_HOME=tmp_path / "share")}
    script = site / "bin/hindsight"

    assert re.search(r"^  serve +Migrate, then serve", run([script], **options).stdout, re.M)
    first, second = (run([script, "demo"], **options).stdout for _ in range(2))
    assert re.search(r"3 sources .*Quayside depot closes at six", first)
    assert "nut-free kitchen" in first.partition("3. Mental model")[2]
    assert "rye flour" in first.partition("4. Recall")[2]
    today, _, last_month = first.partition("  Today:")[2].partition("Last month")
    assert re.match(r"\s+.*30 days\.  \[current\]\s+.*45 days\.  \[replaced on", today)
    assert "45 days.  [true then]" in last_month and "30 days" not in last_month
    assert " 0 facts added" in second
    assert first.partition("2. Workers")[2] == second.partition("2. Workers")[2]

    assert "4 degrees" in run([script, "recall", "demo", "How cold is the cold room?"], **options).stdout
    assert "/mentalmodel/" in run([script, *BROWSE], **options).stdout
    assert server.pid()
    assert list(folder.iterdir()) == []


def test_bare_project_does_the_main_job_with_no_setting_of_ours(host):
    host.configure(DOCUMENTED_APPS)

    host.manage("makemigrations --check", ["shell", "--command", MAIN_JOB], "hindsight_worker --drain")

    assert host.has_learned()
    undo = "migrate hindsight_memory zero"  # Consolidation's migrations depend on these.
    output = host.manage(["hindsight_recall", "acme", "When does it close?"], BROWSE, undo).stdout
    assert "at six" in output and "/hindsight_consolidation/mentalmodel/" in output
    assert host.sql("SELECT tablename FROM pg_tables WHERE tablename LIKE 'hindsight%'") == []


def test_plain_qcluster_works_with_the_fewest_apps_and_no_q_cluster_setting(host, background):
    host.configure(f"INSTALLED_APPS += {FEWEST_APPS}", OFFLINE)
    host.sql("DELETE FROM django_q_schedule")
    host.manage("migrate", ["shell", "--command", MAIN_JOB])

    cluster = background([sys.executable, "manage.py", "qcluster"], **host.options)

    wait_for(host.has_learned)
    assert host.sql("SELECT func FROM django_q_schedule") == [("memory.operations.tick.tick",)]
    assert "/hindsight_memory/bank/acme/" in host.manage(BROWSE).stdout
    assert cluster.family()
    cluster.process.terminate()
    assert cluster.wait() == 0


def test_project_with_its_own_users_queue_keys_and_atomic_requests(empty_host, background):
    host = empty_host
    shutil.copytree(HERE / "shop", host.folder / "shop")
    host.configure(
        DOCUMENTED_APPS,
        OFFLINE,
        "INSTALLED_APPS += ['shop']",
        "AUTH_USER_MODEL = 'shop.Member'",
        "DATABASES['default']['ATOMIC_REQUESTS'] = True",
        f"DATABASES['default']['TEST'] = {{'TEMPLATE': {host.name!r}}}",  # Spares a second run of the migrations.
        "Q_CLUSTER = {'name': 'shop', 'orm': 'default', 'workers': 1, 'timeout': 20, 'retry': 30}",
    )
    job = ["shell", "--command", f"{MAIN_JOB}import django_q.tasks as q; q.async_task('math.sqrt', 9)"]
    assert "Ran 4 tests" in host.manage("makemigrations shop", "migrate", "test shop.scenarios", job).stderr

    background([sys.executable, "manage.py", "hindsight_worker"], **host.options)

    wait_for(host.has_learned)
    wait_for(lambda: host.sql("SELECT 1 FROM django_q_task WHERE func = 'math.sqrt' AND success"))
    assert "/hindsight_memory/bank/acme/" in host.manage(BROWSE).stdout


def test_support_ticket_page_runs_as_written(host):
    page = (ROOT / "docs/support-tickets.md").read_text()
    (host.folder / "tickets").mkdir()
    call_command("startapp", "tickets", host.folder / "tickets")
    copied = f"DATABASES['default']['TEST'] = {{'TEMPLATE': {host.name!r}}}"
    host.configure(DOCUMENTED_APPS, "INSTALLED_APPS += ['tickets']", copied)
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.S):
        (host.folder / name).write_text(code)

    ran = host.manage("makemigrations tickets", "test tickets")

    assert f"Ran {page.count('def test_')} tests" in ran.stderr


def test_role_that_cannot_enable_pgvector_is_told_what_to_ask_for(empty_host):
    host = empty_host
    host.sql(f'CREATE USER plain; ALTER DATABASE "{host.name}" OWNER TO plain')
    host.configure(DOCUMENTED_APPS, user="plain")

    refused = host.manage("migrate", check=False)

    assert refused.returncode == 1
    assert "As a PostgreSQL superuser, run `CREATE EXTENSION vector;`" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_project_still_on_sqlite_is_told_so(host):
    with open(host.folder / "mysite/settings.py", "a") as settings:
        print(DOCUMENTED_APPS, file=settings)

    assert "hindsight.E004" in host.manage("migrate", check=False).stderr


def test_pytest_helpers_need_no_model_and_no_migrations(host, tmp_path):
    page = (ROOT / "docs/django.md").read_text()
    conftest, test = re.search(r"# conftest.py\n(.*?)# test_answers.py\n(.*?)```", page, re.S).groups()
    (host.folder / "conftest.py").write_text(conftest)
    (host.folder / "test_answers.py").write_text((HERE / "plain_class.py").read_text() + test)
    host.configure(DOCUMENTED_APPS, "HINDSIGHT_PLANNER = 'no.such.Planner'")
    host.options["env"] |= {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    options = ["-p", "pytest_django.plugin", "--ds=mysite.settings", "--nomigrations"]

    ran = run([sys.executable, "-m", "pytest", *options], **host.options)

    assert "2 passed" in ran.stdout


def test_a_clone_without_links_or_fork_runs_as_on_windows(host, source, wheel, tmp_path):
    clone = shutil.copytree(source, tmp_path / "clone", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    (clone / "memory/templates").unlink()
    (clone / "memory/templates").write_text("../templates")
    run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, clone])
    assert zipfile.ZipFile(tmp_path / wheel.name).namelist() == zipfile.ZipFile(wheel).namelist()
    shutil.copy(HERE / "as_on_windows.py", clone)
    env = clean_env(HINDSIGHT_DATA_DIR=tmp_path, HINDSIGHT_NLI_MODEL="off", DATABASE_URL=host.url)

    def manage(*commands, **changed):
        command = [sys.executable, "as_on_windows.py", json.dumps(commands)]
        done = run(command, cwd=clone, env=env | changed, check=False)
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    work = ["shell", "--command", f"{MAIN_JOB}from memory.api import run_due\nrun_due()"]
    output = manage(["migrate"], work, BROWSE, ["recall", "acme", "When does it close?"], ["serve"])
    assert "/mentalmodel/" in output and "at six" in output
    assert "qcluster" in output.splitlines()[-1]
    assert "Set DATABASE_URL" in manage(["status"], DATABASE_URL="")


def test_the_documented_role_keeps_every_table_out_of_public(empty_host):
    host = empty_host
    host.sql("CREATE SCHEMA extensions")
    recipe = re.search(
        r"```sql\n(CREATE EXTENSION IF.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S
    )
    host.sql(recipe[1].replace("hindsight", "hosted"))
    host.configure(f"INSTALLED_APPS += {FEWEST_APPS}", OFFLINE, user="hosted")

    job = ["shell", "--command", MAIN_JOB]
    done = host.manage("migrate", job, "hindsight_worker --drain", "hindsight_recall acme depot")

    assert "at six" in done.stdout
    assert host.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []
