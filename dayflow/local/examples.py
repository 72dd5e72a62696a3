"""Worked examples, model-written and model-labelled. None of them is in a set that is scored."""

EXAMPLES = (
    (
        "From: Rosa Diaz <rosa@acme.example>\nTo: {owner}\nSubject: Slides\n"
        "{name}, could you send me the slides by Tuesday? We present on 9 June.",
        {"kind": "personal", "needs_answer": "yes", "due": "by Tuesday"},
    ),
    (
        "From: Ben Ito <ben@acme.example>\nTo: {owner}\nSubject: Re: Room\n"
        "Monday is good, thanks. I'll book it. Shout if you need anything. > Can you do Monday?",
        {"kind": "personal", "needs_answer": "no", "due": ""},
    ),
    (
        "From: Telco <billing@telco.example>\nTo: {owner}\nSubject: Your bill\n"
        "Your bill of 3 June is ready. Please pay by 17 June.",
        {"kind": "automated", "needs_answer": "no", "due": "by 17 June"},
    ),
    (
        "From: Kim Lee <kim@mail.example>\nTo: {owner}\nSubject: Dinner\n"
        "We could do Friday or Saturday. Tell me which you prefer.",
        {"kind": "personal", "needs_answer": "yes", "due": ""},
    ),
    (
        "From: Max Roy <max@sellfast.example>\nTo: {owner}\nSubject: Got a minute?\n"
        "Hi {name}, want to double your sales? Book a call before Friday for 20% off. Unsubscribe.",
        {"kind": "promotion", "needs_answer": "no", "due": ""},
    ),
    (
        "From: Rosa Diaz <rosa@acme.example>\nTo: Ben Ito\nCc: {owner} (only copied in)\nSubject: Printer\n"
        "Ben, can you order toner today?",
        {"kind": "personal", "needs_answer": "no", "due": ""},
    ),
    (
        "From: Ana Silva <ana@client.example>\nTo: {owner}\nSubject: Update\n"
        "The pilot went well. We are stuck on the price until we have your decision. The rest is on track.",
        {"kind": "personal", "needs_answer": "yes", "due": ""},
    ),
    (
        "From: Joe Park <joe@mail.example>\nTo: {owner}\nSubject: Keys\n"
        "Thanks for the keys, you saved me. What a day, eh? We must catch up soon.",
        {"kind": "personal", "needs_answer": "no", "due": ""},
    ),
    (
        "From: Gym <noreply@gym.example>\nTo: {owner}\nSubject: Membership\n"
        "Upload a photo within 10 days to keep your pass.",
        {"kind": "automated", "needs_answer": "no", "due": "within 10 days"},
    ),
    (
        "From: Rail <tickets@rail.example>\nTo: {owner}\nSubject: Your ticket\n"
        "Your train leaves on 5 June at 09:10. The desk is open until eight.",
        {"kind": "automated", "needs_answer": "no", "due": ""},
    ),
)
