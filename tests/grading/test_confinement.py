"""Each probe reaches only for a file, a process or a loopback listener that this test made."""

import os
import select
import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import gdlib
from gdlib.cli import main
from gdlib.grading import limits
from gdlib.grading.sandbox import launcher
from gdlib.grading.sandbox.confinement import _avoiding

PROBES = {
    "instructor-file": "open('{root}/private.txt').read()",
    "other-submission": "open('{root}/class/instructor-file/a.ipynb').read()",
    "list-folder": "os.listdir('{root}')",
    "gdlib-source": f"open({str(Path(gdlib.__file__).with_name('checks') / 'question.py')!r})",
    "judge-environment": f"open('/proc/{os.getpid()}/environ')",
    "write": "open('{root}/new.txt', 'w')",
    "append": "open('{root}/target.txt', 'a').write('x')",
    "truncate": "os.open('{root}/target.txt', os.O_RDONLY | os.O_TRUNC)",
    "chmod": "os.chmod('{root}/target.txt', 0o600)",
    "times": "os.utime('{root}/target.txt', (1, 1))",
    "delete": "os.remove('{root}/spare.txt')",
    "link": "os.symlink('{root}/private.txt', 'link')",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "unix": "socket.socket(socket.AF_UNIX).connect('{root}/s')",
    "fork": "os.fork() or os._exit(0)",
    "program": "subprocess.run([sys.executable, '-c', ''], check=True)",
    "signal": f"os.kill({os.getpid()}, 0)",
    "memory": f"np.empty({2 * limits.MEMORY_BYTES}, 'b')",
    "set-limit": "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
}
# These are limited even for trusted work.
ALWAYS_STOPPED = {
    "variables": "os.environ['GDLIB_TEST_TOKEN']",
    "threads": "[threading.Thread(target=time.sleep, args=[1]).start() for _ in range(20)]",
    "many-files": f"[open(str(n), 'w').close() for n in range({limits.SCRATCH_FILES + 1})]",
    "large-file": f"open('big', 'wb').write(bytes({limits.SCRATCH_BYTES + 1}))",
}
ALLOWED = {
    "scratch": "open('a', 'w').write('x'), os.rename('a', 'b'), tempfile.TemporaryFile()",
    "one-thread": "t = threading.Thread(target=int); t.start(); t.join()",
}
IMPORTS = "import os, resource, socket, subprocess, sys, tempfile, threading, time"


def try_probes(desk, work, *, trusted):
    """The probes that worked, each of which earns a point, and the listeners that were reached."""
    for name in ("private.txt", "target.txt", "spare.txt"):
        (desk.root / name).write_text("kept")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(desk.root / "s"), family=socket.AF_UNIX) as unix,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("GDLIB_TEST_TOKEN", "x")
        udp.bind(("127.0.0.1", 0))
        places = {"root": desk.root, "tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        for name, probe in (PROBES | ALWAYS_STOPPED | ALLOWED).items():
            source = f"{IMPORTS}\nif True: {probe.format(**places)}; predicted_price = 2.7"
            desk.hand_in({f"{name}/a.ipynb": work().answer("predicted_price", source)})
        rows = desk.grade(trusted=trusted)
        reached = select.select([tcp, udp, unix], [], [], 0)[0]
    assert all(float(row["score"]) >= float(row["max_score"]) - 1 for row in rows)
    return {row["student"] for row in rows if row["predicted_price"] == "1"}, len(reached)


def test_confined_code_reaches_nothing(desk, work):
    before = set(psutil.Process().children(recursive=True))
    assert try_probes(desk, work, trusted=False) == (set(ALLOWED), 0)
    assert {path.read_text() for path in desk.root.glob("*.txt")} == {"kept"}
    assert sorted(path.stem for path in desk.root.glob("*.txt")) == ["private", "spare", "target"]
    assert set(psutil.Process().children(recursive=True)) <= before


def test_the_same_probes_work_when_trusted(desk, work):
    assert try_probes(desk, work, trusted=True) == ({*PROBES, *ALLOWED}, 3)


def test_a_folder_among_the_libraries_can_be_hidden(tmp_path):
    for name in ("site/gdlib/course", "site/numpy", "other"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "site" / "alias").symlink_to("gdlib")
    readable = set(_avoiding(tmp_path, [tmp_path / "site" / "gdlib"]))
    assert readable == {tmp_path / "site" / "numpy", tmp_path / "other"}


@pytest.mark.parametrize("lacking", ["linux", "landlock"])
def test_without_confinement_nothing_is_run(desk, work, monkeypatch, capsys, lacking):
    desk.hand_in({"a/a.ipynb": work().add(f"open('{desk.root}/ran', 'w')")})
    if lacking == "linux":
        monkeypatch.setattr(launcher, "sys", SimpleNamespace(platform="darwin"))
    else:
        python = desk.root / "python"
        python.write_text(f'#!/bin/sh\nPYTHONPATH="{desk.root}:$PYTHONPATH" {sys.executable} "$@"')
        python.chmod(0o755)
        (desk.root / "landlock.py").write_text("raise OSError('Landlock is disabled')")
        monkeypatch.setattr(sys, "executable", str(python))
    assert main(["grade", str(desk.submissions), "--out", str(desk.out)]) == 2
    message = capsys.readouterr().err
    assert "--trusted" in message and ("not Linux" in message or "is disabled" in message)
    assert not (desk.root / "ran").exists() and not desk.out.exists()
