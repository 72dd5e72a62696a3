"""The everyday English that the reading rules look for. None of it belongs to any one inbox."""

import re
import string

PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation + "“”–—…", " ") | dict.fromkeys("'’‘"))


def plain(text: str) -> str:
    """The form that cues match: "Don't e-mail!" becomes " dont e mail "."""
    return f" {' '.join(text.lower().replace('%', ' percent ').translate(PUNCTUATION).split())} "


def cue(phrases: str) -> re.Pattern[str]:
    """Match any of these comma-separated phrases, as whole words, in plain text.

    In a phrase, ^ and $ are the ends of the text and ~ is a gap of up to four words. Nothing repeats
    without a bound, so a search is linear in the text.
    """
    pattern = " ".join(phrases.split())
    spelling = {", ": "|", " |": "|", "(": "(?:", " ~": "(?: [^ ]{1,30}){0,4}", "^": "(?<=^ )", "$": "(?= $)"}
    pattern = re.sub(r", | \|| ~|[(^$]", lambda mark: spelling[mark[0]], pattern)
    return re.compile(f" (?:{pattern})(?= )")


# Who wrote: the words of the address, before the @.
ROBOT_ADDRESS = cue("""no ?reply, do ?not ?reply, notifications?, notify, alerts?, mailer daemon, postmaster,
    bounces?, automated, auto, bot, robot, system, receipts?, tracking, builds?, monitoring""")
LIST_ADDRESS = cue("""newsletters?, news, digest, weekly, daily, bulletin, offers?, deals, promos?,
    promotions?, rewards, announce, announcements""")

# What sort of mail it is: anywhere in the message.
MAILING_LIST = cue("""unsubscribe, opt out (here|at|of (these|future|our)), view ~ in (your |a )?browser,
    (manage|update|change) (your )?(e ?mail |subscription |mailing )?(preferences|subscription),
    (you are|youre) (receiving|getting) this, you (received|get|got) this ~ because, you subscribed,
    stop (receiving|getting) (these|our), in this (issue|edition), reply stop""")
MACHINE = cue("""this is an (automated|automatic|auto generated), (generated|sent) automatically,
    automatically generated, (do not|dont) reply to this, (not|isnt) monitored, unmonitored,
    notification settings, your (verification|security|login|sign in|one time) code,
    (reset|verify) your (password|e ?mail), thanks? (you )?for your (order|purchase),
    your (order|parcel|package) ~ (has shipped|has been (dispatched|shipped|delivered)|is on its way),
    (ticket|request) ~ has been (received|logged), how did we do, how likely are you, rate your,
    (short|quick|minute|satisfaction) survey, leave (us )?a review""")
AUTO_REPLY = cue("""^(automatic reply|auto ?reply|auto response|out of (the )?office|ooo|undeliverable),
    ^(accepted|declined|tentative)""")
SELLING = cue("""percent off, half price, (shop|buy|order|book|upgrade|subscribe|join) (now|today),
    (sale|offer|deal) (ends|starts|runs), (flash|spring|summer|autumn|winter|clearance) sale,
    (use|with|promo|discount|voucher) code, free (delivery|shipping|trial), limited time, save up to,
    (special|exclusive|introductory) offer, while stocks last, book a demo, early bird""")

# Whether it wants an answer: sentence by sentence.
PLEASE = "(please|pls|plz|kindly) (do |also |just )?"
ANSWER = """(reply|respond|confirm|advise|acknowledge|approve|sign|countersign|return|send|resend|email
    |complete|fill|submit|provide|review|choose|pick|tell|call|ring|phone|answer|indicate)"""
ASKS = cue(f"""{PLEASE}({ANSWER}|let|get back|get in touch|look over|take a look|have a look),
    let (me|us) (know|have), lmk, rsvp, get back to (me|us), (can|could|would) (you|u|one of you),
    (wondering|wondered|wonder) (if|whether) (you|we), any chance, (grateful|great|helpful) if you,
    if you could, (need|needs|require|requires|await|awaiting|would (appreciate|value|welcome)) your,
    (id|wed|would) (really )?(like|love|appreciate|value) (to (hear|have|get|know) )?(your|what|whether),
    (need|like|ask|asking) you to, (i|we) (still |just )?need (to know|the ~ from you),
    (waiting|blocked) (on|for) (you|your), waiting to hear, until (i|we) (hear from you|have your),
    (havent|have not|not yet) (yet )?(had|received|heard|got) ~ (your|from you),
    (give|drop|send|shoot) (me|us) a (call|ring|line|note|shout|text|yes),
    ^(just |so |and |then )?((tell|send|call|ring|text|email|ping) (me|us)|reply|confirm|sign),
    (must|needs? to|should|has to) be ~ (signed|returned|completed|confirmed|approved),
    (must|need to|required to|asked to) (reply|respond|confirm|sign|return|complete|acknowledge),
    (reply|response|confirmation|signature|approval|consent) (is )?(needed|required|requested)""")
# A question, even when the writer left off the mark.
QUESTION = cue("""^(do|did|are|were|will|have) you, ^(can|could|shall|should) (i|we), ^is there,
    ^(what|when|where|which|how) ~ (do|did|are|can|would|should|shall) (you|we|i), ^any (news|update|word)""")
# Phrased like a request or a question, but manners or rhetoric.
MANNERS = cue("""(if|should) (you|anyone) (have|has|need|needs) (any|anything|more|further|help|questions),
    (if|should) (there is|theres|there are) any(thing)?, if anything, any (other |further )?questions,
    if (i|we) can (help|be of), feel free, (dont|do not) hesitate, if you ever, if you (need|want) a hand,
    how are (you|things), hows (it going|life|things), how have you been, how was your (weekend|holiday),
    (can|could|would) you (believe|imagine), who knew, guess what, did you know, isnt (it|that|she|he),
    how (good|great|cool|mad) is, what would (i|we) do without, only ~ (reply|let (me|us) know),
    (reply|let (me|us) know) only if""")
NO_REPLY = cue("""no need (to|for a) (reply|respond|response|answer|write back|do anything),
    no (reply|response|action|rsvp|answer) (is )?(needed|required|necessary|expected), nothing for you to do,
    (dont|do not) (need|have) to (reply|respond|do anything), nothing (is )?(needed|required) from you,
    no further action, nrn, (never mind|ignore|disregard) my""")

# Whether a date is a deadline: the words just before it, and the rest of its sentence.
LIMIT = "by, before, later than, due, have until, deadline ~, expires?, expiry, lapses?, closes?, runs out"
CLOCK = """(at|on|is|of|the|date|back|in|by|end|close|day|business|play|eod|cob|first thing|noon|midday
    |midnight|lunchtime|[0-9][0-9]?( [0-9][0-9])? ?([ap] ?m)?|gmt|bst|utc|[ecp][sd]?t)"""
BEFORE_DEADLINE = cue(f"({LIMIT})( {CLOCK}){{0,6}}$")
PRESSING = cue(f"{LIMIT}, within")
DUTY = cue("""due, deadline, must, need, needs, needed, required, please, pay, renew, submit, return, file,
    complete, update, collect, expires?, have until, remember to, (dont|do not) forget, make sure""")
NOT_YOURS = cue("""(i|we|he|she|they) (should|aim to|plan to|hope to|promise to), arrive, arrives, arriving,
    (be|for) (delivered|delivery|dispatched|refunded|credited|taken|collected),
    direct debit, automatically, (sale|offer|discount), (link|code) ~ expires?""")
