"""Real PostgreSQL and nginx, on loopback and in scratch folders."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.serving import ROOT, free_port, listening

SELF_SIGNED = (
    "openssl req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -days 1 "
    "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
)


def program(name):
    places = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    found = shutil.which(name, path=os.pathsep.join(places))
    assert found, f"Install {name}: see docs/developing.md."
    return found


@contextmanager
def postgresql():
    port, user = free_port(), "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        quietly = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        setup = ["--auth=trust", "--username=specdemo", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([program("initdb"), *setup, "data"], check=True, **quietly)
        process = subprocess.Popen(
            [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", folder], **quietly
        )
        with listening(process, port, "PostgreSQL did not start."):
            while subprocess.run(
                [program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
            ).returncode:
                time.sleep(0.1)
            try:
                yield f"postgresql://specdemo@127.0.0.1:{port}/postgres"
            finally:
                process.send_signal(signal.SIGINT)  # or it would wait for its clients


@contextmanager
def nginx(folder, http_port, https_port, process_ports):
    """deploy/ as it is shipped, with only the edits that its comments ask for. Yields the certificate."""
    own = shutil.copytree(ROOT / "deploy", folder / "specdemo")
    edits = {
        "listen 80": f"listen 127.0.0.1:{http_port}",
        "listen 443": f"listen 127.0.0.1:{https_port}",
        "/etc/ssl/specdemo": str(folder),
        **{f":{shipped} ": f":{port} " for shipped, port in zip((8001, 8002), process_ports, strict=True)},
    }
    for file in (own / "site.conf", own / "processes.conf"):
        text = file.read_text("utf-8")
        for shipped, edited in edits.items():
            text = text.replace(shipped, edited)
        file.write_text(text, "utf-8")
    subprocess.run(
        SELF_SIGNED.split(),
        cwd=folder,
        check=True,
        capture_output=True,
    )
    scratch = "".join(
        f"{kind}_temp_path tmp; " for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    main = (
        f"daemon off; pid pid; events {{}} http {{ access_log off; {scratch} include specdemo/nginx.conf; }}"
    )
    (folder / "nginx.conf").write_text(("user root; " if os.geteuid() == 0 else "") + main, "utf-8")
    process = subprocess.Popen([program("nginx"), "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"])
    with listening(process, https_port, "nginx did not start."):
        yield folder / "fullchain.pem"
