import base64
import random
from email.utils import getaddresses

import pytest


@pytest.mark.parametrize(
    ("raw", "subject"),
    [
        ("Grüße aus Köln", "Grüße aus Köln"),
        ("Proszę o odpowiedź w piątek".encode("cp1250"), "Proszę o odpowiedź w piątek"),
        ("Привет, как дела".encode("koi8-r"), "Привет, как дела"),
        ("=?utf-8?q?Caf=C3=A9_at?= ten", "Café at ten"),
        ("=?utf-8?q?two words?=", "two words"),
        ("Re:=?UTF-8?B?Q2Fmw6k?= für dich", "Re:Café für dich"),
        ("=?iso-8859-1?q?=E9?=\n =?utf-8*en?q?=C3=A9?=", "éé"),
        ("=?iso-8859-1?q?=93Hi=94?=", "“Hi”"),
        ("=?unknown-8bit?q?Caf=C3=A9?=", "Café"),
        ("=?ks_c_5601-1987?b?yLjAxw==?=", "회의"),
        ("=?iso-2022-jp?b?GyRCMnE1RBsoQg==?= =?iso-2022-jp?b?GyRCJE43bxsoQg==?=", "会議の件"),
        ("=?utf-8?q?a=0D=0ABcc:_x?=", "a Bcc: x"),
        ("one\n\ttwo", "one two"),
        (None, ""),
    ],
)
def test_subject(one, raw, subject):
    assert one(Subject=raw).subject == subject


@pytest.mark.parametrize(
    ("subject", "written_in", "label"),
    [("Łódź", "cp1250", "cp1250"), ("Réunion à 10h, Grüße", "cp1252", "us-ascii")],
)
def test_raw_header_takes_the_bodys_charset(one, subject, written_in, label):
    assert (
        one(Subject=subject.encode(written_in), Content_Type=f"text/plain; charset={label}").subject
        == subject
    )


def test_encoded_words_may_split_anywhere(one):
    rng, subject = random.Random(1), "Größe 陈喆 🎭 der Bühne"
    data = subject.encode()
    for _ in range(20):
        cuts = [0, *sorted(rng.sample(range(1, len(data)), 3)), len(data)]
        words = [base64.b64encode(data[cuts[n] : cuts[n + 1]]).decode() for n in range(4)]
        assert one(Subject="\n ".join(f"=?utf-8?B?{word}?=" for word in words)).subject == subject


@pytest.mark.parametrize(
    ("raw", "name"),
    [
        ("ines@example.org", ""),
        ("<ines@example.org>", ""),
        ("ines@example.org (Ines Faro)", "Ines Faro"),
        ('"Faro, Ines" <ines@example.org>', "Faro, Ines"),
        ("Faro, Ines <ines@example.org>", "Faro, Ines"),
        ("=?utf-8?q?Faro=2C_In=C3=AAs?= <ines@example.org>", "Faro, Inês"),
        ('"=?utf-8?q?In=C3=AAs?=" <ines@example.org>', "Inês"),
        (r'"Ines \"Nes\" Faro" <ines@example.org>', 'Ines "Nes" Faro'),
        ("sam@example.com <ines@example.org>", "sam@example.com"),
        ("=?utf-8?q?=3Csam=40example.com=3E=2C?= <ines@example.org>", "<sam@example.com>,"),
    ],
)
def test_sender_stays_one_address(one, raw, name):
    assert getaddresses([one(From=raw).sender]) == [(name, "ines@example.org")]


def test_what_a_reply_needs(one):
    message = one(
        To="undisclosed-recipients:;",
        Cc="Team: a@example.org,\n B <b@example.org>;",
        Reply_To="Desk <desk@example.org>",
        Message_ID="bare@example.org",
        References="<1@x>\n <2@x>",
        In_Reply_To="<3@x> (Sam's message)",
    )
    assert (message.to, message.cc) == ("undisclosed-recipients:;", "a@example.org, B <b@example.org>")
    assert (message.reply_to, message.message_id) == ("Desk <desk@example.org>", "<bare@example.org>")
    assert message.references == ("<1@x>", "<2@x>", "<3@x>")


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("Mon, 9 Mar 2026 16:20:00 +0100 (CET)", "2026-03-09T15:20:00+00:00"),
        ("Mon, 9 Mar 2026 16:20:00 CET", "2026-03-09T15:20:00+00:00"),
        ("9 Mar 26 16:20 -0000", "2026-03-09T16:20:00+00:00"),
        ("2026-03-09T16:20:00+01:00", "2026-03-09T15:20:00+00:00"),
        ("Wed, 1 Jul 2026 12:00:00 GMT", "2026-07-01T13:00:00+01:00"),  # after --date, and kept
        ("Thu, 1 Jan 1970 00:00:00 +0000", None),
        ("Mon, 31 Feb 2026 10:00:00 +0000", None),
        ("Fri, 31 Dec 9999 23:59:59 -1200", None),
        ("Mon, 9 Mar 2026 16:20:00 +9999", None),
        ("soon", None),
        (None, None),
    ],
)
def test_date(one, raw, expected):
    date = one(Date=raw).date
    assert (date and date.isoformat()) == expected
