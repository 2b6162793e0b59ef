import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from moneytrail.database.server.distribution import Jar, install, locked_jars
from moneytrail.errors import ServerError

CONTENT = b"the bytes of a jar"
JAR = Jar("lib", "org.example:thing:1.0:linux", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def answers(monkeypatch, tmp_path):
    """What a Maven mirror on this machine answers to the next requests for JAR. After them it answers 404."""
    queue = []

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/org/example/thing/1.0/thing-1.0-linux.jar" or not queue:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            return self.wfile.write(queue.pop(0))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("MONEYTRAIL_MAVEN_MIRROR", f"http://127.0.0.1:{mirror.server_port}")
        monkeypatch.setenv("MONEYTRAIL_CACHE", str(tmp_path))
        yield queue
        mirror.shutdown()


def test_a_download_that_breaks_off_is_tried_again_and_then_kept(answers):
    answers += [CONTENT[:5], CONTENT]
    assert JAR.path(install([JAR])).read_bytes() == CONTENT
    assert JAR.path(install([JAR])).exists()  # the mirror has no answer left, so nothing was asked


def test_a_jar_damaged_on_disk_is_fetched_again(answers):
    answers += [CONTENT, CONTENT]
    JAR.path(install([JAR])).write_bytes(b"damaged")
    assert JAR.path(install([JAR])).read_bytes() == CONTENT


def test_other_bytes_than_the_locked_ones_are_never_kept(answers, tmp_path):
    answers += [CONTENT.upper()] * 3
    with pytest.raises(ServerError, match=r"org\.example:thing.*SHA-256"):
        install([JAR])
    assert not list(tmp_path.rglob("*.jar"))


def test_the_lock_gives_each_jar_a_checksum_and_a_file_of_its_own(tmp_path):
    jars = locked_jars()
    assert all(re.fullmatch("[0-9a-f]{64}", jar.sha256) for jar in jars)
    assert len({jar.path(tmp_path) for jar in jars}) == len(jars)
