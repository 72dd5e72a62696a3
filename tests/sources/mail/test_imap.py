"""Against a real Dovecot on loopback, and against small servers that misbehave."""

import grp
import itertools
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from string import Template

import pytest
import trustme
from imapclient import IMAPClient

from dayflow.errors import BadFile, SourceError
from dayflow.sources.mail import imap

PASSWORD = 'corr"ect horse'
RECENT, OLD = datetime(2026, 3, 9, 12, tzinfo=UTC), datetime(2026, 1, 1, tzinfo=UTC)
USERS = (f"user{number}@example.com" for number in itertools.count())
needs_dovecot = pytest.mark.needs("dovecot")

CONFIG = Template(Path(__file__).with_name("dovecot.conf").read_text())


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(autouse=True)
def environment(home, authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    os.environ.update(SSL_CERT_FILE=str(tmp_path / "ca.pem"), DAYFLOW_IMAP_PASSWORD=PASSWORD)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def dovecot(authority):
    """The port and the log of a Dovecot that runs as this user, or as nobody under root."""
    owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    program = shutil.which("dovecot") or "/usr/sbin/dovecot"
    with tempfile.TemporaryDirectory() as name:  # not tmp_path, which is closed to other users
        root, port = Path(name), free_port()
        os.chown(root, owner.pw_uid, owner.pw_gid)
        root.chmod(0o755)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(root / "server.pem")
        users = [f"user{number}@example.com:{{PLAIN}}{PASSWORD}" for number in range(50)]
        (root / "users").write_text("\n".join([*users, "zoe:{PLAIN}pässword\n"]), "utf-8")
        group = grp.getgrgid(owner.pw_gid).gr_name
        (root / "conf").write_text(CONFIG.substitute(root=root, port=port, user=owner.pw_name, group=group))
        server = subprocess.Popen([program, "-F", "-c", root / "conf"])
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port))
            assert server.poll() is None, "Dovecot did not start"
            yield port, root / "log"
        finally:
            server.terminate()
            server.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def account(dovecot):
    """A client that is logged in to a new account, and that account's address."""
    user = next(USERS)
    with IMAPClient("127.0.0.1", dovecot[0], timeout=20) as client:
        client.login(user, PASSWORD)
        yield client, f"imaps://{user}@127.0.0.1:{dovecot[0]}"


def flags(client, folder):
    client.select_folder(folder, readonly=True)
    return client.get_flags(client.search("ALL"))


@needs_dovecot
@pytest.mark.parametrize("sent", ["Outgoing", "Sent Messages"])
def test_reads_the_inbox_and_changes_no_flag(account, letter, read, sent):
    client, address = account
    client.create_folder(sent)
    client.append(sent, letter(From="alias@example.com", In_Reply_To="<q@x>"), (), RECENT)
    client.append("INBOX", letter("replied", Message_ID="<q@x>"), (), RECENT)
    client.append("INBOX", letter("undated", Date=None), (), RECENT)
    client.append("INBOX", letter("mine", From=address[8:].rpartition("@")[0]), (), RECENT)
    client.append("INBOX", letter("old", Date="1 Jan 2026 00:00 +0000"), (), OLD)
    for flag in (r"\Seen", r"\Answered", r"\Deleted", r"\Draft", "$Junk"):
        client.append("INBOX", letter(flag), [flag], RECENT)
    before = flags(client, "INBOX"), flags(client, sent)

    loaded = read(address, me=())

    found = {message.body: message.answered for message in loaded.items}
    assert found == {"replied": True, "undated": False, r"\Seen": False, r"\Answered": True}
    assert loaded.items[-1].date == RECENT
    assert loaded.notes == (
        "Left out 1 message from before 2026-02-24. Use --since to go further back.",
        "Left out 4 messages: 1 from you, 1 deleted, 1 in drafts, 1 spam.",
    )
    assert len(read(address, since="all").items) == 5
    assert (flags(client, "INBOX"), flags(client, sent)) == before


@needs_dovecot
def test_the_server_filters_and_requests_are_batched(account, letter, read, monkeypatch):
    client, address = account
    for number in range(8):
        client.append("INBOX", letter(f"{number} " * 200), (), RECENT if number < 5 else OLD)
    requests, fetch = [], IMAPClient.fetch
    monkeypatch.setattr(IMAPClient, "fetch", lambda *args: requests.append(args[1]) or fetch(*args))
    monkeypatch.setattr(imap, "BATCH", 3)
    monkeypatch.setattr(imap, "FETCH_LIMIT", 300)
    loaded = read(address)
    assert requests == [[1, 2, 3], [4, 5]] * 2  # the headers, then the messages
    assert all(message.body.endswith("was not read.]") for message in loaded.items)
    assert "Read only the start of 5 very large messages." in loaded.notes


@needs_dovecot
def test_folder_names(account, letter, read):
    client, address = account
    client.create_folder("Büro #1")
    client.append("Büro #1", letter("A"), (), RECENT)
    assert read(f"{address}/B%C3%BCro%20%231") == read(f"{address}/Büro #1")
    assert [message.body for message in read(f"{address}/Büro #1").items] == ["A"]
    with pytest.raises(SourceError, match=r"no folder Buro\. It has: Büro #1, INBOX"):
        read(f"{address}/Buro")


@needs_dovecot
def test_passwords(dovecot, read):
    address = f"imaps://zoe@127.0.0.1:{dovecot[0]}/INBOX"
    error = failure(read, address)
    assert error.code == "login_failed" and "app password" in str(error)
    os.environ["DAYFLOW_IMAP_PASSWORD"] = "pässword"
    assert read(address).notes == ("Found no Sent folder, so some answered mail may look open.",)


@needs_dovecot
def test_an_unknown_authority_is_refused_before_any_login(dovecot, read):
    port, log = dovecot
    del os.environ["SSL_CERT_FILE"]
    assert failure(read, f"imaps://wary@127.0.0.1:{port}").code == "bad_certificate"
    wait_until(lambda: "unknown ca" in log.read_text())
    (line,) = [line for line in log.read_text().splitlines() if "unknown ca" in line]
    assert "no auth attempts" in line


def failure(read, address, **settings):
    with pytest.raises(SourceError) as caught:
        read(address, **settings)
    assert not isinstance(caught.value, BadFile)  # so the brief still ships
    assert "horse" not in str(caught.value)
    return caught.value


@contextmanager
def serving(certificate, behave):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)

    def serve():
        with suppress(OSError), context.wrap_socket(listener.accept()[0], server_side=True) as connection:
            behave(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield f"imaps://sam@example.com@127.0.0.1:{listener.getsockname()[1]}"
        thread.join(5)


@pytest.mark.parametrize(
    ("host", "expiry"), [("mail.example.org", None), ("127.0.0.1", datetime(2020, 1, 1))]
)
def test_a_wrong_or_expired_certificate_gets_no_connection(authority, read, host, expiry):
    connections = []
    with serving(authority.issue_cert(host, not_after=expiry), connections.append) as address:
        assert failure(read, address).code == "bad_certificate"
    assert connections == []


def stall(connection):
    connection.recv(1)


def drip(connection):
    for _ in range(10):
        connection.send(b"*")
        time.sleep(0.05)


def hang_up(connection):
    connection.send(b"* OK\r\n")


def echo(connection):
    connection.send(b"* OK\r\n")
    for line in connection.makefile("rb"):
        tag, command = line.split(b" ", 1)
        is_login = command.startswith(b"LOGIN")
        connection.send(
            tag + b" NO " + command if is_login else b"* CAPABILITY IMAP4rev1\r\n%s OK x\r\n" % tag
        )


@pytest.mark.parametrize(
    ("behave", "timeout", "codes"),
    [
        (stall, 60, ["timeout"]),
        (drip, 0.2, ["timeout"]),
        (hang_up, 60, ["server_error", "unreachable"]),
        (echo, 60, ["login_failed"]),
    ],
)
def test_a_server_that_misbehaves(authority, read, monkeypatch, behave, timeout, codes):
    if behave is stall:
        monkeypatch.setattr(imap, "SILENCE", 0.2)
    with serving(authority.issue_cert("127.0.0.1"), behave) as address:
        assert failure(read, address, timeout=timeout).code in codes


def test_a_server_that_is_down(read):
    assert failure(read, f"imaps://sam@127.0.0.1:{free_port()}").code == "unreachable"


@pytest.mark.parametrize(
    "address",
    [
        "imaps://sam:hunter2@127.0.0.1/INBOX",
        "imaps://sam@example.com:hunter2/#@127.0.0.1",
        "imaps://sam%3Ahunter2@127.0.0.1:9",
        "imap://sam:hunter2@127.0.0.1",
        "imaps:/sam:hunter2@127.0.0.1",
        "imaps://sam@127.0.0.1:hunter2",
        "imaps://127.0.0.1/INBOX",
        "imaps://sam@127.0.0.1/a%0D%0Ab",
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(read, address):
    with pytest.raises(BadFile) as caught:
        read(address)
    assert "hunter2" not in str(caught.value)
