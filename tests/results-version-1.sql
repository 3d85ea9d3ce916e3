PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE home (
    id INTEGER PRIMARY KEY,
    folder TEXT NOT NULL,
    place TEXT NOT NULL
);
INSERT INTO home VALUES(1,'/project','/project/');
CREATE TABLE checks (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL DEFAULT (datetime('now')),
    command TEXT NOT NULL,
    tools TEXT NOT NULL,
    is_shard INTEGER NOT NULL,
    cases TEXT
);
INSERT INTO checks VALUES(1,'2026-12-26 11:51:50','weave check model.pml goal.asp --db v.db','weave 0.1.0; Spin Version 6.5.2 -- 6 December 2019; tcc version 0.9.27 (x86_64 Linux); gcc (Debian 12.2.0-14+deb12u1) 12.2.0',0,'[1]');
CREATE TABLE cases (
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,
    family TEXT,
    model TEXT NOT NULL,
    goal TEXT,
    source TEXT,
    number INTEGER,
    params TEXT NOT NULL,
    options TEXT NOT NULL,
    factors TEXT NOT NULL,
    size INTEGER NOT NULL,
    inputs TEXT NOT NULL DEFAULT '{}',
    is_planned INTEGER NOT NULL DEFAULT 0
);
INSERT INTO cases VALUES(1,'816987aae3cc0ffe180e83eef07dbc7f','606f7a1edb57b2ceca9deed7ac6ebe67',NULL,'model.pml','goal.asp',NULL,NULL,'{}','','{}',1,'{"goal.asp":"eda57186a67a26afb2925328c86af815","model.pml":"901ca7ccd8261eb4f9d6697ec3f004c4"}',1);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    variant TEXT NOT NULL,
    search TEXT NOT NULL,
    position INTEGER NOT NULL,
    key TEXT NOT NULL,
    plan TEXT NOT NULL,
    lines INTEGER NOT NULL,
    planned_by INTEGER REFERENCES checks,
    searched_by INTEGER NOT NULL REFERENCES checks,
    verdict TEXT,
    reason TEXT,
    message TEXT,
    file TEXT,
    line INTEGER,
    statement TEXT,
    steps INTEGER,
    worker TEXT,
    seconds REAL,
    translate_seconds REAL,
    compile_seconds REAL,
    search_seconds REAL,
    vector_bytes INTEGER,
    depth INTEGER,
    states INTEGER,
    matched INTEGER,
    transitions INTEGER,
    memory_mb REAL,
    details TEXT,
    UNIQUE (case_id, variant, search)
);
INSERT INTO runs VALUES(1,1,'','safety',1,'2acd7d1f921b03684090860440055d8cd650d9c290885b53d8bb679db3be8d4a','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":false,"diff":null}',5,1,1,'pass',NULL,'',NULL,NULL,NULL,NULL,'local/1',0.03677490399999999715,0.0092067829999999996337,0.022167271999999998283,0.005053760000000000023,12,4,5,0,5,2.7299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w18","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(2,1,'1.1','safety',2,'2c1d0e09cbd5ec5d50a1ecd24628a1bb93cb6e4260347b10980aad43c2afb615','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":{"fail":{"reason":null,"text":null}},"is_shared":false,"diff":"--- model.pml\n+++ model.pml + goal.asp variant 1.1\n@@ -1 +1,3 @@\n-byte x; init { x++; x++; assert(x == 2) }\n+byte x; init {\n+skip;\n+x++; assert(x == 2) }\n"}',5,1,1,'fail','assertion','assertion violated (x==2)','model.pml',1,'assert(x == 2)',3,'local/1',0.040849961999999996609,0.0082508740000000000552,0.022423272000000001036,0.0099770139999999993274,12,2,3,0,3,2.7299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w18","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(3,1,'1.2','safety',3,'90a524ed5e243cdf393a07038445914f43369c666cce2c94d4848d9ae733214c','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":{"fail":{"reason":null,"text":null}},"is_shared":false,"diff":"--- model.pml\n+++ model.pml + goal.asp variant 1.2\n@@ -1 +1,3 @@\n-byte x; init { x++; x++; assert(x == 2) }\n+byte x; init { x++;\n+skip;\n+assert(x == 2) }\n"}',5,1,1,'fail','assertion','assertion violated (x==2)','model.pml',1,'assert(x == 2)',3,'local/2',0.041819227000000000482,0.0089454640000000001931,0.022745415000000001465,0.0099301370000000003385,12,2,3,0,3,2.7299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w18","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
CREATE TABLE counterexamples (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    path TEXT NOT NULL,
    model BLOB NOT NULL,
    trail BLOB
);
INSERT INTO counterexamples VALUES(2,'{"omitted":0,"steps":[1,2,3],"cycle_start":null,"blocked":[],"values":[["x","1"]]}',X'780155cbbd0a80201486e1ddabf8b0a510845cc58b3192908e3f741c8ce8de1b6a697edf67a0980366c854d640ba269262395b40b78839365ce25d0ce4563c69cf550ade63b55ff8dbae9485670e471b3b9c8399708b07622e1ed8',X'7801d335b102232e432b032b032e232069c8650c248db80045bd04d5');
INSERT INTO counterexamples VALUES(3,'{"omitted":0,"steps":[2,1,3],"cycle_start":null,"blocked":[],"values":[["x","1"]]}',X'780155ccbd0a80201486e1ddabf8b0a510845cc58b3192908e3f741c8ce8de1ba2a1f97d79068a3960864c650da46b222996b305748b9863c385ae9415ef6720b7e2497bae52f01eeb17fe80670e471b3b9c8399708b07526b1ed8',X'7801d335b102232e432b032b032e232069c8650c248db80045bd04d5');
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    step TEXT NOT NULL UNIQUE
);
INSERT INTO steps VALUES(1,'{"pid":0,"process":"init","file":"goal.asp","line":2,"text":"skip","is_advice":true,"changes":[],"transfer":null,"output":""}');
INSERT INTO steps VALUES(2,'{"pid":0,"process":"init","file":"model.pml","line":1,"text":"x++","is_advice":false,"changes":[["x","1"]],"transfer":null,"output":""}');
INSERT INTO steps VALUES(3,'{"pid":0,"process":"init","file":"model.pml","line":1,"text":"assert(x == 2)","is_advice":false,"changes":[],"transfer":null,"output":""}');
COMMIT;
PRAGMA application_id = 2003132790;
PRAGMA user_version = 1;
