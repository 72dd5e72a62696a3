BEGIN TRANSACTION;
CREATE TABLE corrections (
            scope TEXT NOT NULL, fingerprint TEXT NOT NULL, message TEXT NOT NULL,
            needs_reply INTEGER NOT NULL, at TEXT NOT NULL,
            PRIMARY KEY (scope, fingerprint)
        );
INSERT INTO "corrections" VALUES('sample:small','42d5d779dfe00bf9d67b','{"id": "m2", "sender": "The Turnstile <newsletter@turnstile.example.org>", "to": "Nadia Brennan <nadia@larkfield.example.com>", "date": "2026-03-10T06:30:00+00:00", "subject": "Is the queue part of the exhibition?", "body": "Why do visitors forgive a forty-minute wait for dinosaurs, but not four minutes for coffee? This week we time the queues at six museums, and meet the zoo that took its barriers out.\n\nYou get The Turnstile every Tuesday. Unsubscribe: https://turnstile.example.org/leave", "cc": "", "reply_to": "", "message_id": "<issue-212@turnstile.example.org>", "references": [], "answered": null}',1,'2026-12-26T10:13:50+00:00');
CREATE TABLE decisions (
            proposal INTEGER NOT NULL REFERENCES proposals,
            at TEXT NOT NULL, action TEXT NOT NULL, by TEXT NOT NULL, reason TEXT, args TEXT NOT NULL
        );
INSERT INTO "decisions" VALUES(1,'2026-12-26T10:13:49+00:00','approved','review',NULL,'{"message_id": "m1", "body": "Thanks for asking. Let me check my calendar and come back to you."}');
INSERT INTO "decisions" VALUES(4,'2026-12-26T10:13:49+00:00','approved','review',NULL,'{"title": "Payment is due by 20 March 2026.", "due": "2026-03-20", "priority": null, "message_id": "m4"}');
INSERT INTO "decisions" VALUES(2,'2026-12-26T10:13:50+00:00','rejected','review','Phoned','{"title": "Could you send me your team''s Q2 budget figures by Thursday 12 March?", "due": "2026-03-12", "priority": null, "message_id": "m3"}');
CREATE TABLE latest (
            inbox TEXT PRIMARY KEY, day TEXT NOT NULL, zone TEXT NOT NULL, me TEXT NOT NULL, since TEXT,
            run TEXT NOT NULL, engine TEXT NOT NULL, needs_reply TEXT NOT NULL
        );
INSERT INTO "latest" VALUES('"small"','2026-03-10','Europe/London','[]','2026-02-24','20261226-101346-f220','shard','["e0afae7d080de561c1f3", "f96509175151b8c8d618", "ccc7f3a1c5ba9df7d67b"]');
CREATE TABLE legs (
            run TEXT NOT NULL REFERENCES runs, position INTEGER NOT NULL,
            name TEXT NOT NULL, model TEXT NOT NULL, turns INTEGER NOT NULL, tool_calls INTEGER NOT NULL,
            input_tokens INTEGER NOT NULL, cache_write_tokens INTEGER NOT NULL,
            cache_read_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
            cost_usd REAL, started REAL NOT NULL, seconds REAL NOT NULL, error TEXT, problem TEXT,
            PRIMARY KEY (run, position)
        );
INSERT INTO "legs" VALUES('20261226-101344-7df2',0,'agent','claude-sonnet-5-5',3,8,0,3331,4382,769,0.0164557,0.008,1.071,NULL,NULL);
INSERT INTO "legs" VALUES('20261226-101346-f220',0,'shard 1','claude-haiku-5-5',1,1,1785,0,0,237,0.000297,0.084,0.473,NULL,NULL);
INSERT INTO "legs" VALUES('20261226-101346-f220',1,'synthesiser','claude-sonnet-5-5',1,0,1089,0,0,43,0.002608,0.561,0.498,NULL,NULL);
INSERT INTO "legs" VALUES('20261226-101352-731e',0,'writer','claude-haiku-5-5',1,0,0,525,0,96,0.000113625,0.055,0.23,NULL,NULL);
CREATE TABLE proposals (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            scope TEXT NOT NULL, run TEXT NOT NULL, created TEXT NOT NULL,
            tool TEXT NOT NULL, args TEXT NOT NULL, mail TEXT NOT NULL, reply TEXT NOT NULL,
            key TEXT NOT NULL, fingerprint TEXT, due TEXT,
            status TEXT NOT NULL DEFAULT 'waiting', decided_by TEXT, reason TEXT, result TEXT
        );
INSERT INTO "proposals" VALUES(1,'sample:small','20261226-101344-7df2','2026-12-26T10:13:46+00:00','save_draft','{"message_id": "m1", "body": "Thanks for asking. Let me check my calendar and come back to you."}','{"id": "m1", "from": "Priya Raman <priya@larkfield.example.com>", "to": "Nadia Brennan <nadia@larkfield.example.com>", "date": "2026-03-10T07:52:00+00:00", "subject": "Half an hour on the refund bug?", "body": "Morning Nadia,\n\nI found out why the Harbour Museum''s refunds went through twice. There is a quick fix and a proper one, and the choice is really yours. Can we meet today at 14:00 for half an hour to pick one?\n\nPriya"}','{"from": [["Nadia Brennan", "nadia@larkfield.example.com"]], "to": [["Priya Raman", "priya@larkfield.example.com"]], "redirected": false, "subject": "Re: Half an hour on the refund bug?", "in_reply_to": ["<0752.refunds@larkfield.example.com>"], "references": ["<0752.refunds@larkfield.example.com>"]}','f96509175151b8c8d618','f96509175151b8c8d618',NULL,'applied','review',NULL,'drafts/sample-small/re-half-an-hour-on-the-refund-bug-p1-7df2.eml');
INSERT INTO "proposals" VALUES(2,'sample:small','20261226-101344-7df2','2026-12-26T10:13:46+00:00','add_task','{"title": "Could you send me your team''s Q2 budget figures by Thursday 12 March?", "due": "2026-03-12", "priority": null, "message_id": "m3"}','{"id": "m3", "from": "Tom Adeyemi <tom@larkfield.example.com>", "to": "Nadia Brennan <nadia@larkfield.example.com>", "date": "2026-03-09T17:41:00+00:00", "subject": "Re: Q2 budget", "body": "Hi Nadia,\n\nThanks, the hiring plan is fine. Yours is now the last gap in the board pack. Could you send me your team''s Q2 budget figures by Thursday 12 March? Round numbers will do.\n\nTom\n\n> Hiring plan attached. Is one designer enough to go on with?", "cc": "Helen Marsh <helen@larkfield.example.com>"}','null','2026-03-12 could you send me your team''s q2 budget figures by thursday 12 march?','e0afae7d080de561c1f3','2026-03-12','rejected','review','Phoned',NULL);
INSERT INTO "proposals" VALUES(3,'sample:small','20261226-101344-7df2','2026-12-26T10:13:46+00:00','save_draft','{"message_id": "m3", "body": "Thanks, I''ve noted the date, 12 March. I''ll take a look and come back to you."}','{"id": "m3", "from": "Tom Adeyemi <tom@larkfield.example.com>", "to": "Nadia Brennan <nadia@larkfield.example.com>", "date": "2026-03-09T17:41:00+00:00", "subject": "Re: Q2 budget", "body": "Hi Nadia,\n\nThanks, the hiring plan is fine. Yours is now the last gap in the board pack. Could you send me your team''s Q2 budget figures by Thursday 12 March? Round numbers will do.\n\nTom\n\n> Hiring plan attached. Is one designer enough to go on with?", "cc": "Helen Marsh <helen@larkfield.example.com>"}','{"from": [["Nadia Brennan", "nadia@larkfield.example.com"]], "to": [["Tom Adeyemi", "tom@larkfield.example.com"]], "redirected": false, "subject": "Re: Q2 budget", "in_reply_to": ["<1741.budget@larkfield.example.com>"], "references": ["<0915.budget@larkfield.example.com>", "<1741.budget@larkfield.example.com>"]}','e0afae7d080de561c1f3','e0afae7d080de561c1f3',NULL,'waiting',NULL,NULL,NULL);
INSERT INTO "proposals" VALUES(4,'sample:small','20261226-101344-7df2','2026-12-26T10:13:46+00:00','add_task','{"title": "Payment is due by 20 March 2026.", "due": "2026-03-20", "priority": null, "message_id": "m4"}','{"id": "m4", "from": "Avon Water <no-reply@avonwater.example.net>", "to": "Nadia Brennan <nadia@larkfield.example.com>", "date": "2026-03-09T14:05:00+00:00", "subject": "Your water bill is ready", "body": "Your bill for December to February is \u00a386.40. Payment is due by 20 March 2026. You can pay online at https://avonwater.example.net/pay with account number 4471 0932.\n\nThis is an automated message. Please do not reply."}','null','2026-03-20 payment is due by 20 march 2026','a6e5dd0f5dc1a620a8b4','2026-03-20','applied','review',NULL,'df1');
INSERT INTO "proposals" VALUES(5,'sample:small','20261226-101344-7df2','2026-12-26T10:13:46+00:00','save_draft','{"message_id": "m5", "body": "Thanks for your message. Let me look into it and come back to you."}','{"id": "m5", "from": "Ciaran Brennan <ciaran.brennan@example.net>", "to": "Nadia Brennan <nadia@larkfield.example.com>", "date": "2026-03-08T20:18:00+00:00", "subject": "Mum''s 70th", "body": "Nads,\n\nThe Boathouse can do lunch for twelve on 18 April, and so can the Italian she pretends not to like. Let me know which you''d rather and I''ll book it. Not a word to Dad, who has never kept a secret in his life.\n\nC"}','{"from": [["Nadia Brennan", "nadia@larkfield.example.com"]], "to": [["Ciaran Brennan", "ciaran.brennan@example.net"]], "redirected": false, "subject": "Re: Mum''s 70th", "in_reply_to": ["<2018.seventy@example.net>"], "references": ["<2018.seventy@example.net>"]}','ccc7f3a1c5ba9df7d67b','ccc7f3a1c5ba9df7d67b',NULL,'waiting',NULL,NULL,NULL);
CREATE TABLE runs (
            id TEXT PRIMARY KEY, ended TEXT NOT NULL, label TEXT NOT NULL, scope TEXT NOT NULL,
            day TEXT NOT NULL, live INTEGER NOT NULL, seconds REAL NOT NULL, error TEXT
        );
INSERT INTO "runs" VALUES('20261226-101344-7df2','2026-12-26T10:13:46+00:00','sdk','sample:small','2026-03-10',0,1.104,NULL);
INSERT INTO "runs" VALUES('20261226-101346-f220','2026-12-26T10:13:48+00:00','shard','sample:small','2026-03-10',0,1.08,NULL);
INSERT INTO "runs" VALUES('20261226-101352-731e','2026-12-26T10:13:52+00:00','reply','sample:small','2026-03-10',0,0.299,'waiting');
CREATE TABLE schemas (name TEXT PRIMARY KEY, steps INTEGER NOT NULL);
INSERT INTO "schemas" VALUES('history',2);
INSERT INTO "schemas" VALUES('tasks',1);
INSERT INTO "schemas" VALUES('proposals',4);
INSERT INTO "schemas" VALUES('corrections',1);
INSERT INTO "schemas" VALUES('latest',1);
INSERT INTO "schemas" VALUES('verdicts',1);
INSERT INTO "schemas" VALUES('swarms',1);
CREATE TABLE swarms (
            run TEXT PRIMARY KEY, saved REAL NOT NULL, recipe TEXT NOT NULL, state TEXT NOT NULL
        );
INSERT INTO "swarms" VALUES('20261226-101352-731e',1.79828003288081955906e+09,'{"live": false, "model": "claude-sonnet-5-5", "specialist_model": "claude-haiku-5-5", "budget": 2.0, "timeout": 300.0, "date_order": null, "pace": false, "inbox": "small", "calendars": ["{FIXTURES}/calendar.json"], "tasks": ["{FIXTURES}/tasks.json"], "day": "2026-03-10", "zone": "Europe/London", "me": [], "since": null}','{"swarm": "reply", "task": "Today is Tuesday 2026-03-10 in Europe/London. This wins over any other date that you are given.\n\nReply to this message:\n{\"id\":\"m5\",\"from\":\"Ciaran Brennan <ciaran.brennan@example.net>\",\"to\":\"Nadia Brennan <nadia@larkfield.example.com>\",\"date\":\"2026-03-08T20:18:00+00:00\",\"subject\":\"Mum''s 70th\",\"body\":\"Nads,\\n\\nThe Boathouse can do lunch for twelve on 18 April, and so can the Italian she pretends not to like. Let me know which you''d rather and I''ll book it. Not a word to Dad, who has never kept a secret in his life.\\n\\nC\"}", "member": "writer", "context": {"message_id": "m5", "fingerprint": "ccc7f3a1c5ba9df7d67b"}, "turns": [], "answers": [], "handoffs": 0, "requests": 1, "tokens": 621, "messages": [{"role": "user", "content": [{"type": "text", "text": "Today is Tuesday 2026-03-10 in Europe/London. This wins over any other date that you are given.\n\nReply to this message:\n{\"id\":\"m5\",\"from\":\"Ciaran Brennan <ciaran.brennan@example.net>\",\"to\":\"Nadia Brennan <nadia@larkfield.example.com>\",\"date\":\"2026-03-08T20:18:00+00:00\",\"subject\":\"Mum''s 70th\",\"body\":\"Nads,\\n\\nThe Boathouse can do lunch for twelve on 18 April, and so can the Italian she pretends not to like. Let me know which you''d rather and I''ll book it. Not a word to Dad, who has never kept a secret in his life.\\n\\nC\"}"}]}, {"role": "assistant", "content": [{"id": "toolu_862b45ca1c344099a7086d5c", "input": {"question": "Ciaran Brennan wrote: \u201cNads, The Boathouse can do lunch for twelve on 18 April, and so can the Italian she pretends not to like. Let me know which you''d rather and I''ll book it. Not a word to Dad, who has never kept a secret in his life. C\u201d What is your answer?"}, "name": "ask_person", "type": "tool_use"}]}], "question": "Ciaran Brennan wrote: \u201cNads, The Boathouse can do lunch for twelve on 18 April, and so can the Italian she pretends not to like. Let me know which you''d rather and I''ll book it. Not a word to Dad, who has never kept a secret in his life. C\u201d What is your answer?", "legs": [{"name": "writer", "model": "claude-haiku-5-5", "turns": 1, "tool_calls": 0, "input_tokens": 0, "cache_write_tokens": 525, "cache_read_tokens": 0, "output_tokens": 96, "cost_usd": 0.000113625, "started": 0.055, "seconds": 0.23, "error": null, "problem": null}], "seconds": 0.288, "trace": {}}');
CREATE TABLE tasks (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            scope TEXT NOT NULL,
            key TEXT NOT NULL,
            title TEXT NOT NULL,
            due TEXT,
            priority TEXT,
            message_id TEXT,
            fingerprint TEXT,
            run TEXT NOT NULL,
            done INTEGER NOT NULL DEFAULT 0,
            UNIQUE (scope, key)
        );
INSERT INTO "tasks" VALUES(1,'sample:small','2026-03-20 payment is due by 20 march 2026','Payment is due by 20 March 2026.','2026-03-20',NULL,'m4','a6e5dd0f5dc1a620a8b4','20261226-101344-7df2',0);
CREATE TABLE verdicts (
            scope TEXT NOT NULL, mail TEXT NOT NULL, reader TEXT NOT NULL,
            kind TEXT NOT NULL, ask TEXT NOT NULL, reply TEXT NOT NULL, due TEXT, what TEXT NOT NULL,
            model TEXT NOT NULL, live INTEGER NOT NULL, run TEXT NOT NULL, leg TEXT NOT NULL,
            at TEXT NOT NULL,
            PRIMARY KEY (scope, mail, reader)
        );
INSERT INTO "verdicts" VALUES('sample:small','35053560475f6c79c0f5','1fa5aebf1c98bf1aee01','request','Can we meet Tuesday 10 March at 14:00 for half an hour to pick one?','Thanks for asking. Let me check my calendar and come back to you.',NULL,'','claude-haiku-5-5',0,'20261226-101346-f220','shard 1','2026-12-26T10:13:48+00:00');
INSERT INTO "verdicts" VALUES('sample:small','552f7f3ba6183969ba32','1fa5aebf1c98bf1aee01','request','Could you send me your team''s Q2 budget figures by Thursday 12 March?','Thanks, I''ve noted the date, 12 March. I''ll take a look and come back to you.','2026-03-12','Could you send me your team''s Q2 budget figures by Thursday 12 March?','claude-haiku-5-5',0,'20261226-101346-f220','shard 1','2026-12-26T10:13:48+00:00');
INSERT INTO "verdicts" VALUES('sample:small','2288d038802441042094','1fa5aebf1c98bf1aee01','automated','','','2026-03-20','Payment is due by 20 March 2026.','claude-haiku-5-5',0,'20261226-101346-f220','shard 1','2026-12-26T10:13:48+00:00');
INSERT INTO "verdicts" VALUES('sample:small','88aae0a3889efda28687','1fa5aebf1c98bf1aee01','request','Let me know which you''d rather and I''ll book it.','Thanks for your message. Let me look into it and come back to you.',NULL,'','claude-haiku-5-5',0,'20261226-101346-f220','shard 1','2026-12-26T10:13:48+00:00');
INSERT INTO "verdicts" VALUES('sample:small','7580e34e1e136a7dba3d','1fa5aebf1c98bf1aee01','newsletter','','',NULL,'','claude-haiku-5-5',0,'20261226-101346-f220','shard 1','2026-12-26T10:13:48+00:00');
CREATE INDEX proposals_by_key ON proposals (key);
CREATE INDEX proposals_by_mail ON proposals (fingerprint, due);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('proposals',5);
INSERT INTO "sqlite_sequence" VALUES('tasks',1);
COMMIT;
PRAGMA user_version = 1;
