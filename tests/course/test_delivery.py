"""`mlirnb lab` and `mlirnb course`. Most tests ship a small course of their own."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mlirnb import course
from mlirnb.cli import lab_options, main
from mlirnb.course import copying, folders, record
from mlirnb.course.fingerprints import fingerprint
from mlirnb.course.record import RECORD, Record

TOUR, SECOND, DEFAULT = "01-tour.ipynb", "02-second.ipynb", "mlirnb-notebooks"


def notebook(code, shown="<style></style>\n<b>1</b>"):
    cells = [
        new_markdown_cell("# Ý\nText", id="a"),
        new_code_cell(code, id="b", outputs=[new_output("display_data", {"text/html": shown})]),
    ]
    return nbformat.writes(new_notebook(cells=cells)).encode()


def release(number):
    return {
        TOUR: notebook(f"tour = {number}"),
        SECOND: notebook("same = 0"),
        "exercises.py": b"# marks\nanswer = %d\n" % number,
        "models/mlp.mlir": b"// model\n// %d\n" % number,
        "models/mlp.npz": b"PK\xff\r\n%d" % number,
    }


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != RECORD]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@contextmanager
def opened(path):
    content = nbformat.read(path, 4)
    yield content
    nbformat.write(content, path)


def run_and_save(path):
    with opened(path) as content:
        content.cells[1].update(outputs=[new_output("stream", text="mine")], execution_count=7, id="c")
        content.cells[1].metadata.scrolled = True
        content.cells.append(new_code_cell())
        content.metadata.language_info = {"name": "python"}


def is_trusted(path, **options):
    notary = NotebookNotary(data_dir=os.environ["JUPYTER_DATA_DIR"], **options)
    with closing(notary.store):
        return notary.check_signature(nbformat.read(path, 4))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty working folder, with Jupyter's own folders beside it."""
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.delenv("JUPYTER_RUNTIME_DIR", raising=False)
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture
def ship(tmp_path, monkeypatch):
    """Installs a release of the small course. Release 0 kept no record, and 1 is installed at first."""
    source, unrecorded = tmp_path / "package/notebooks", tmp_path / "unrecorded.json"
    monkeypatch.setattr(course, "PACKAGE", source.parent)

    def install(number, changes=()):
        write(source, release(number) | dict(changes))
        monkeypatch.setattr(record, "RELEASE", f"0.{number}.0")

    install(0)
    unrecorded.write_bytes(Record({name: [fingerprint(source / name)] for name in release(0)}).encode())
    for module in (copying, folders):
        monkeypatch.setattr(module, "UNRECORDED", unrecorded)
    install(1)
    return install


@pytest.fixture(params=["recorded", "unrecorded"])
def old_copy(request, ship, home, capsys):
    """A copy from before release 2, which is now installed."""
    if request.param == "recorded":
        main(["course"])
    else:
        write(home / DEFAULT, release(0))
    ship(2)
    capsys.readouterr()
    return home / DEFAULT


@pytest.fixture
def copy(ship, home, capsys):
    main(["course"])
    capsys.readouterr()
    return home / DEFAULT


@pytest.fixture
def lab(ship, monkeypatch):
    """Runs `mlirnb lab` up to where the server would start, and gives what the server was told."""
    servers = []

    def initialize(options):
        config = lab_options.configuration(options)
        notary = NotebookNotary(config=config, data_dir=os.environ["JUPYTER_DATA_DIR"])
        manager = SimpleNamespace(notary=notary)
        servers.append(SimpleNamespace(options=options, config=config, contents_manager=manager, start=list))
        return servers[-1]

    def run(*words):
        assert main(["lab", *map(str, words)]) == 0
        server = servers[-1]
        server.opens = Path(server.config.ServerApp.root_dir).resolve(), server.config.LabApp.default_url
        return server

    monkeypatch.setattr(LabApp, "initialize_server", initialize)
    yield run
    for server in servers:
        server.contents_manager.notary.store.close()


# Updating


def test_a_first_copy(ship, home, capsys):
    ship(1, {"__pycache__/exercises.pyc": b"", ".ipynb_checkpoints/a.ipynb": b""})
    assert main(["course"]) == 0
    assert read(home / DEFAULT) == release(1)
    assert capsys.readouterr() == (f"{Path(DEFAULT, TOUR)}\n", "")


def test_a_release_updates_what_was_only_run(old_copy, capsys):
    for name in (TOUR, SECOND):
        run_and_save(old_copy / name)
    same_cells = (old_copy / SECOND).read_bytes()
    (old_copy / "exercises.py").unlink()
    main(["course"])
    assert read(old_copy) == release(2) | {SECOND: same_cells}
    assert capsys.readouterr().err == f"Updated: {TOUR}, models/mlp.mlir, models/mlp.npz\n"


@pytest.mark.parametrize("was_run", [False, True])
def test_newer_outputs_replace_only_our_own(old_copy, ship, was_run):
    if was_run:
        run_and_save(old_copy / SECOND)
    before, newer = (old_copy / SECOND).read_bytes(), notebook("same = 0", "prettier")
    ship(2, {SECOND: newer})
    main(["course"])
    assert (old_copy / SECOND).read_bytes() == (before if was_run else newer)


def test_other_line_ends_and_a_byte_order_mark_are_no_edit(old_copy):
    for name in (TOUR, "exercises.py", "models/mlp.mlir"):
        file = old_copy / name
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    main(["course"])
    assert read(old_copy) == release(2)


EDITS = {
    "code": lambda cells: cells[1].update(source="mine"),
    "prose": lambda cells: cells[0].update(source="mine"),
    "type": lambda cells: cells[0].update(cell_type="raw"),
    "added": lambda cells: cells.append(new_markdown_cell("mine")),
    "removed": lambda cells: cells.pop(),
    "moved": lambda cells: cells.reverse(),
    "attachment": lambda cells: cells[0].update(attachments={"a.png": {"image/png": "AA=="}}),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_notebook_is_kept_and_not_signed(old_copy, capsys, edit):
    with opened(old_copy / TOUR) as content:
        EDITS[edit](content.cells)
    mine = (old_copy / TOUR).read_bytes()
    for _ in range(2):
        main(["course"])
        assert read(old_copy) == release(2) | {TOUR: mine}
        assert f"newer version: {TOUR}\n" in capsys.readouterr().err
    assert is_trusted(old_copy / SECOND) and not is_trusted(old_copy / TOUR)


def test_an_edit_is_mentioned_only_if_there_is_a_newer_version(old_copy, capsys):
    mine = {SECOND: notebook("mine"), "exercises.py": b"mine", "models/mlp.npz": b"\xff", "notes.txt": b""}
    write(old_copy, mine)
    main(["course"])
    assert read(old_copy) == release(2) | mine
    assert "newer version: exercises.py, models/mlp.npz\n" in capsys.readouterr().err


@pytest.mark.parametrize("content", [b"", b'{"cells": [', b"[]", b'{"cells": [1]}', b"\xff", b"{}"])
def test_a_damaged_notebook_is_kept(copy, capsys, content):
    write(copy, {TOUR: content})
    assert main(["course"]) == 0
    assert (copy / TOUR).read_bytes() == content
    assert f"unreadable: {TOUR}" in capsys.readouterr().err


def test_a_link_stays_a_link(old_copy, home):
    (old_copy / TOUR).rename(home / TOUR)
    (old_copy / TOUR).symlink_to(home / TOUR)
    main(["course"])
    assert (old_copy / TOUR).read_bytes() == (home / TOUR).read_bytes() != release(2)[TOUR]


@pytest.mark.parametrize("writes", range(5))
def test_an_interrupted_update_is_finished_by_any_later_one(old_copy, ship, monkeypatch, writes):
    write_bytes, left = Path.write_bytes, iter(range(writes))

    def interrupted(path, content):
        if next(left, None) is None:
            write_bytes(path, content[:5])
            raise KeyboardInterrupt
        write_bytes(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", interrupted)
        assert main(["course"]) == 130
    ship(3)
    main(["course"])
    assert read(old_copy) == release(3)


@pytest.mark.parametrize("later", [{"release": "0.10.0"}, {"format": 2, "files": None}])
def test_an_older_release_leaves_a_newer_copy_alone(copy, ship, capsys, later):
    stored = json.dumps(json.loads((copy / RECORD).read_text()) | later)
    (copy / RECORD).write_text(stored)
    ship(9)
    assert [main(["course"]), main(["course", "--reset", TOUR])] == [0, 1]
    assert (read(copy), (copy / RECORD).read_text()) == (release(1), stored)
    assert capsys.readouterr().err.count("from a later mlirnb") == 2


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1, "release": "0.1", "files": {"a": [1]}}'])
def test_a_damaged_record_loses_nothing(copy, ship, damage):
    write(copy, {RECORD: damage.encode(), "exercises.py": b"mine"})
    main(["course"])
    ship(2)
    main(["course"])
    assert read(copy) == release(2) | {"exercises.py": b"mine"}


def test_the_stored_format(copy):
    """Users' folders hold these digests. If they change, so must FORMAT and unrecorded.json."""
    stored = json.loads((copy / RECORD).read_text())
    assert (stored["format"], stored["release"], set(stored["files"])) == (1, "0.1.0", set(release(1)))
    assert stored["files"][TOUR] == [{"source": "45aa92132d018b74", "outputs": "f925c8f9f761b257"}]
    assert stored["files"]["exercises.py"] == [{"source": "1dd50ce841bd2096", "outputs": ""}]


def test_the_releases_without_a_record_are_listed():
    files = Record.read(record.UNRECORDED).files
    assert (len(files), sum(map(len, files.values()))) == (18, 39)


# Resetting


def test_the_printed_command_resets_and_a_second_reset_loses_nothing(old_copy, capsys, monkeypatch, tmp_path):
    write(old_copy, {TOUR: notebook("first")})
    main(["course"])
    command = shlex.split(capsys.readouterr().err.rpartition(": mlirnb ")[2])
    monkeypatch.chdir(tmp_path)
    assert main(command) == main(command) == 0
    write(old_copy, {TOUR: b"second"})
    assert main(command) == 0
    kept = {"01-tour-mine.ipynb": notebook("first"), "01-tour-mine-2.ipynb": b"second"}
    assert read(old_copy) == release(2) | kept
    assert "01-tour-mine-2.ipynb" in capsys.readouterr().err
    assert is_trusted(old_copy / TOUR) and not is_trusted(old_copy / "01-tour-mine.ipynb")


@pytest.mark.parametrize(
    "words, name",
    [
        ("other --reset 2", SECOND),
        ("--reset 02-second other", SECOND),
        (f"--reset other/{SECOND}", SECOND),
        ("other --reset exercises.py --reset exercises.py", "exercises.py"),
        ("other --reset models/mlp.mlir", "models/mlp.mlir"),
        ("--reset other/models/mlp.mlir", "models/mlp.mlir"),
    ],
)
def test_ways_to_name_a_file_to_reset(ship, home, words, name):
    main(["course", "other"])
    write(home / "other", {name: b"mine"})
    assert main(["course", *words.split()]) == 0
    assert read(home / "other") == release(1) | {"-mine.".join(name.split(".")): b"mine"}
    assert names_in(home) == ["other"]


# Where the course goes


@pytest.mark.parametrize("words", [[], ["."]])
@pytest.mark.parametrize("inside", ["", "models", "mine/deeper"])
def test_inside_a_copy_nothing_is_nested(old_copy, lab, monkeypatch, inside, words):
    (old_copy / inside).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(old_copy / inside)
    assert lab(*words).opens == (old_copy, f"/lab/tree/{TOUR}")
    assert main(["course", *words]) == 0
    assert read(old_copy) == release(2)


@pytest.mark.parametrize("is_ours", [True, False])
def test_the_source_of_the_course_is_left_alone(lab, home, monkeypatch, is_ours):
    source = course.course_folder() if is_ours else home / "notebooks"
    files = release(0) | {SECOND: notebook("being written")}
    write(source, files)
    write(home, {"mlirnb/__init__.py": b""})
    monkeypatch.chdir(source)
    assert lab().opens == (source, f"/lab/tree/{TOUR}")
    assert [main(["course"]), main(["course", "--reset", TOUR])] == [0, 1]
    assert read(source) == files and not (source / RECORD).exists()
    assert not is_trusted(source / SECOND)


@pytest.mark.parametrize(
    "words, folder",
    [
        ("--port 8890", DEFAULT),
        ("--port 8890 'my course'", "my course"),
        ("v0.2 --port 8890", "v0.2"),
        ("--no-browser mine --port=8890", "mine"),
        ("-y --ServerApp.port 8890 --IdentityProvider.token secret --core-mode mine", "mine"),
        ("--port 8890 -- -mine", "-mine"),
    ],
)
def test_options_stand_anywhere(lab, home, words, folder):
    server = lab(*shlex.split(words))
    assert server.opens == (home / folder, f"/lab/tree/{TOUR}")
    assert int(server.config.ServerApp.port) == 8890
    assert names_in(home) == [folder]


def test_only_the_folder_and_the_address_are_set(lab):
    assert [word.partition("=")[0] for word in lab().options] == [
        "--ServerApp.root_dir",
        "--LabApp.default_url",
    ]


def test_a_root_or_an_address_that_was_asked_for(lab, home):
    (home / "root").mkdir()
    assert lab("--notebook-dir", "root").opens == (home / "root", f"/lab/tree/{DEFAULT}/{TOUR}")
    assert lab("root", "--LabApp.default_url", "/doc").opens == (home / "root", "/doc")


def test_a_notebook_of_the_course(lab, home, ship):
    opens = home / DEFAULT, f"/lab/tree/{SECOND}"
    assert lab(SECOND).opens == opens
    (home / DEFAULT / SECOND).unlink()
    ship(2)
    assert lab(home / DEFAULT / SECOND).opens == opens
    assert read(home / DEFAULT) == release(2)


def test_a_notebook_of_the_users_own(lab, home):
    files = {"my #1.ipynb": notebook("mine"), TOUR: release(0)[TOUR], "exercises.py": b""}
    write(home, files)
    assert lab("my #1.ipynb").opens == (home, "/lab/tree/my%20%231.ipynb")
    assert lab(TOUR).opens == (home, f"/lab/tree/{TOUR}")
    assert names_in(home) == sorted(files) and read(home) == files
    assert not is_trusted(home / "my #1.ipynb")


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("lab --help", 0, "--port 8890"),
        ("lab new --version", 0, LabApp.version),
        ("lab --prot 8890", 2, "no option --prot; did you mean --port?"),
        ("lab new --no-browsr", 2, "did you mean --no-browser?"),
        ("lab --ServerApp.prot=8890", 2, "did you mean --ServerApp.port?"),
        ("lab --port", 2, "--port needs a value"),
        ("lab --port --no-browser", 2, "--port needs a value"),
        ("lab --port new", 1, "'port' trait"),
        ("lab one two", 2, "give one folder or notebook"),
        ("lab 01-tuor.ipynb", 1, f"no notebook 01-tuor.ipynb; did you mean {TOUR}?"),
        (f"lab new/{TOUR}", 1, "there is no notebook"),
        ("lab file", 1, "neither a folder nor a notebook"),
        ("lab file/new", 1, "cannot copy the course"),
        ("lab missing.mlir", 1, "is not a folder"),
        ("lab ../new --notebook-dir .", 1, "is outside"),
        ("course file", 1, "is not a folder"),
        (f"course {TOUR}", 1, "put --reset before it"),
        ("course --reset 01-tuor.ipynb", 1, f"did you mean {TOUR}?"),
        (f"course --reset {TOUR}", 1, "no copy of the course"),
        (f"course one --reset two/{TOUR}", 1, "a file to reset is in"),
    ],
)
def test_what_opens_nothing_makes_nothing(lab, home, capfd, words, status, message):
    (home / "file").touch()
    with pytest.raises(SystemExit) as stopped:
        sys.exit(main(words.split()))
    assert stopped.value.code == status
    assert message in "".join(capfd.readouterr())
    assert names_in(home) == ["file"] and not (home.parent / "new").exists()


def test_a_copy_that_cannot_be_updated_still_opens(old_copy, lab, capsys):
    (old_copy / f".{RECORD}.partial").mkdir()  # Permissions would not stop root.
    assert lab().opens == (old_copy, f"/lab/tree/{TOUR}")
    assert "Cannot update" in capsys.readouterr().err


def test_cells_find_this_environments_programs(lab):
    lab()
    assert shutil.which(Path(sys.executable).name) == sys.executable
    assert os.environ["PATH"].endswith(os.defpath)


def test_the_exit_status_is_jupyterlabs(ship, monkeypatch):
    monkeypatch.setattr(LabApp, "initialize_server", lambda _: sys.exit(3))
    with pytest.raises(SystemExit, match="3"):
        main(["lab"])


# Signing


def test_only_our_own_outputs_are_signed(ship, home):
    ship(1, {"Downloaded.ipynb": notebook("stray")})
    write(home / DEFAULT, {SECOND: notebook("same = 0", "<script>theirs</script>")})
    main(["course"])
    assert [path.name for path in (home / DEFAULT).glob("*.ipynb") if is_trusted(path)] == [TOUR]


@pytest.mark.parametrize("file", ["jupyter_config", "jupyter_server_config", "jupyter_lab_config"])
def test_the_configured_notary_signs(ship, home, tmp_path, file):
    options = {"algorithm": "sha512", "db_file": str(tmp_path / "other.db")}
    write(tmp_path / "config", {f"{file}.json": json.dumps({"NotebookNotary": options}).encode()})
    main(["course"])
    assert is_trusted(home / DEFAULT / TOUR, **options)


def test_a_key_that_cannot_be_stored(lab, home, capsys):
    notary = lab("--NotebookNotary.secret_file", home / "missing/key").contents_manager.notary
    assert notary.check_signature(nbformat.read(home / DEFAULT / TOUR, 4))
    assert "Cannot store signatures" in capsys.readouterr().err


def test_the_course_is_copied_without_a_data_directory(ship, home, tmp_path, capsys):
    (tmp_path / "data").touch()
    assert main(["course"]) == 0
    assert read(home / DEFAULT) == release(1)
    assert "not signed" in capsys.readouterr().err


def get(url):
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url)


def is_listening(url):
    with suppress(OSError), get(f"{url}/api"):
        return True
    return False


@pytest.mark.parametrize("has_data_directory", [True, False])
def test_the_real_course_in_a_real_server(tmp_path, has_data_directory):
    if not has_data_directory:
        (tmp_path / "data").touch()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--no-browser --allow-root --ip 127.0.0.1 --port {port} --NotebookNotary.algorithm sha512"
    command = [sys.executable, "-m", "mlirnb", "lab", *options.split(), "--LabApp.extension_manager=readonly"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True) as server:
        try:
            printed = (re.search(r"(http://127\S+?)(/\S*)(\?token=\w+)", line) for line in server.stderr)
            url, path, token = next(filter(None, printed)).groups()
            assert path == f"/lab/tree/{TOUR}"
            while not is_listening(url):  # The address is printed first.
                assert server.poll() is None
                time.sleep(0.1)
            with pytest.raises(OSError, match="403"):
                get(f"{url}/api/contents")
            for name in [name for name in course.course_files() if name.endswith(".ipynb")]:
                with get(f"{url}/api/contents/{name}{token}") as response:
                    cells = json.load(response)["content"]["cells"]
                assert all(cell["metadata"]["trusted"] for cell in cells if cell["cell_type"] == "code"), name
        finally:
            server.terminate()
            server.communicate()
