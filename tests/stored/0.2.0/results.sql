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
INSERT INTO checks VALUES(1,'2026-12-29 18:44:41','weave check shop.pml limit.asp --sweep ''most=2,3'' --db r.db --keep kept','weave 0.2.0; Spin Version 6.5.2 -- 6 December 2019; tcc version 0.9.27 (x86_64 Linux); gcc (Debian 12.2.0-14+deb12u1) 12.2.0',0,'[1,2]');
INSERT INTO checks VALUES(2,'2026-12-29 18:44:41','weave check deadlock.pml blink.pml index.pml crowd.pml broken.pml constructs.pml race.pml --db r.db --keep kept','weave 0.2.0; Spin Version 6.5.2 -- 6 December 2019; tcc version 0.9.27 (x86_64 Linux); gcc (Debian 12.2.0-14+deb12u1) 12.2.0',0,'[3,4,5,6,7,8,9]');
INSERT INTO checks VALUES(3,'2026-12-29 18:44:41','weave check blink.pml progress.asp --db r.db --keep kept','weave 0.2.0; Spin Version 6.5.2 -- 6 December 2019; tcc version 0.9.27 (x86_64 Linux); gcc (Debian 12.2.0-14+deb12u1) 12.2.0',0,'[10]');
INSERT INTO checks VALUES(4,'2026-12-29 18:44:41','weave check counter.pml drop.asp --db r.db --keep kept','weave 0.2.0; Spin Version 6.5.2 -- 6 December 2019; tcc version 0.9.27 (x86_64 Linux); gcc (Debian 12.2.0-14+deb12u1) 12.2.0',0,'[11]');
INSERT INTO checks VALUES(5,'2026-12-29 18:44:41','weave check pool.env --db r.db --keep kept','weave 0.2.0; Spin Version 6.5.2 -- 6 December 2019; tcc version 0.9.27 (x86_64 Linux); gcc (Debian 12.2.0-14+deb12u1) 12.2.0',0,'[12,13,14]');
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
INSERT INTO cases VALUES(1,'e25635d2e8444b5d33282759e234bc05','bca2b55c2831ddf8a07180ed4f7d14c1',NULL,'shop.pml','limit.asp',NULL,NULL,'{"most":"2"}','','{}',23,'{"limit.asp":"8daeffc3504eb63db0eea0e370120519","parts/pay.h":"2561f281f993cbf85f642ef17daef2db","shop.pml":"cff9429b091f97dee8a9dadb18e0628b"}',1);
INSERT INTO cases VALUES(2,'c0c983229f7d63c8138a97202ed2c0d5','3ac7311ce928de945af824d226916081',NULL,'shop.pml','limit.asp',NULL,NULL,'{"most":"3"}','','{}',23,'{"limit.asp":"8daeffc3504eb63db0eea0e370120519","parts/pay.h":"2561f281f993cbf85f642ef17daef2db","shop.pml":"cff9429b091f97dee8a9dadb18e0628b"}',1);
INSERT INTO cases VALUES(3,'209bea90d83e86eb76a9654a9dbd21c7','45a561fc2011299c25928d602433fd8a',NULL,'deadlock.pml',NULL,NULL,NULL,'{}','','{}',4,'{"deadlock.pml":"c15eea21f67294f635add1bf73a7d72b"}',1);
INSERT INTO cases VALUES(4,'9bf34d16d0a2ff412e0a908433b17227','0844c32d531ec5597d87c2e85a04bc9f',NULL,'blink.pml',NULL,NULL,NULL,'{}','','{}',4,'{"blink.pml":"dc1273554cb46745ebd5f83c83c167cf"}',1);
INSERT INTO cases VALUES(5,'afe66880e1f5b834f2d3da21fab0dcbd','c737ba47a13fc1e6c71d093971c926ab',NULL,'index.pml',NULL,NULL,NULL,'{}','','{}',2,'{"index.pml":"3fc110455bb8a9d27bb1733920651dd2"}',1);
INSERT INTO cases VALUES(6,'cf974367828a1bbef18e422fc804ade7','0f0008af69923aa52043d7a88a64de2a',NULL,'crowd.pml',NULL,NULL,NULL,'{}','','{}',2,'{"crowd.pml":"061ca72e15fb7dd82e4ce003d8845fd0"}',1);
INSERT INTO cases VALUES(7,'931273291857279277cb6e213d77e5e2','ed38ef489c057ca082c9d0ff8867bb53',NULL,'broken.pml',NULL,NULL,NULL,'{}','','{}',1,'{"broken.pml":"613107b9ccbd7e4fdfb522d9ce53bffd"}',1);
INSERT INTO cases VALUES(8,'e630e4104c91108b78cd76cd0ecd3ae6','cbc7d31f9b83b4c37a07e3b715fe095b',NULL,'constructs.pml',NULL,NULL,NULL,'{}','','{}',40,'{"constructs.pml":"5f2546f73c54d80189eff34639a5a8c0"}',1);
INSERT INTO cases VALUES(9,'7467d71098963d54615bdbf97c4d13f9','20974701cd0a2fffc859ff67d4ec9d1e',NULL,'race.pml',NULL,NULL,NULL,'{}','','{}',10,'{"race.pml":"ffc2409698ff1535b3261459bf35653d"}',1);
INSERT INTO cases VALUES(10,'7028540bac70fd64c57c8d603f2baeec','a7d2e390c864099358bcc7647a3c704e',NULL,'blink.pml','progress.asp',NULL,NULL,'{}','','{}',4,'{"blink.pml":"dc1273554cb46745ebd5f83c83c167cf","progress.asp":"550d6bafded5154ddc6a62096c0a9cce"}',1);
INSERT INTO cases VALUES(11,'efcde41c916269ba3c1eda5fe4957d6a','8d55594505a39852da40d493d5bb5adf',NULL,'counter.pml','drop.asp',NULL,NULL,'{}','','{}',6,'{"counter.pml":"2184e84a7ac4624b63e23f17ccaa8fc7","drop.asp":"3978e51d00800eb89ef9b11790b4ef6d"}',1);
INSERT INTO cases VALUES(12,'c0bf392ff97b1ca589092aca633ed40a','5e384d11eab748cdeee10527f690e7cf','56578303874372b323a016e097c47138','pool.env',NULL,'pool.env',1,'{"USERS":"2"}','','{"USERS":2,"User.share":[1,1],"User.desk":[[1],[1]]}',12,'{"pool.env":"a99f94386c6723a3db53606754526d35","pool.pml":"53e3ce0b16548327d6e20dbc06a15ec5"}',1);
INSERT INTO cases VALUES(13,'bc1617a9ecace9c9dde69b282aba9618','5e384d11eab748cdeee10527f690e7cf','56578303874372b323a016e097c47138','pool.env',NULL,'pool.env',2,'{"USERS":"2"}','','{"USERS":2,"User.share":[1,2],"User.desk":[[1],[1]]}',12,'{"pool.env":"a99f94386c6723a3db53606754526d35","pool.pml":"53e3ce0b16548327d6e20dbc06a15ec5"}',1);
INSERT INTO cases VALUES(14,'a960d7c98e95e4288eed09c6b82b9cb8','5e384d11eab748cdeee10527f690e7cf','56578303874372b323a016e097c47138','pool.env',NULL,'pool.env',3,'{"USERS":"2"}','','{"USERS":2,"User.share":[2,2],"User.desk":[[1],[1]]}',12,'{"pool.env":"a99f94386c6723a3db53606754526d35","pool.pml":"53e3ce0b16548327d6e20dbc06a15ec5"}',1);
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
INSERT INTO runs VALUES(1,1,'','safety',1,'b16bfc55a951f3665a949d68c2ba109f6c762daa249b18052ceaab7517343166','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',27,1,1,'fail','assertion','assertion violated (books.sums[1]<=2)','limit.asp',2,'assert(books.sums[1] <= 2)',9,'local/1',0.043275480999999997588,0.0087481369999999995801,0.028357402999999999776,0.0057177330000000000168,44,8,8,0,8,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(2,2,'','safety',2,'6ae5b15f235b9451b3295812c97beb8d21313db22b8b10c2833447dfe1d98e80','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',27,1,1,'pass',NULL,'',NULL,NULL,NULL,NULL,'local/2',0.030322298000000001,0.0058454429999999996461,0.01735857600000000056,0.0067710180000000001754,44,10,10,0,10,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(3,8,'','safety',1,'cee1789ff1c7f0bb423830050ff1853c8f35df1774b3a38166434dd93ea5de79','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":false},"expect":"pass","is_shared":true,"diff":null}',57,2,2,'pass',NULL,'',NULL,NULL,NULL,NULL,'local/1',0.04188542399999999749,0.011661038999999999779,0.025715176999999998785,0.0041709229999999999916,48,24,44,10,54,1.3060000000000000497,'{"is_reduced":false,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -DNOREDUCE -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(4,8,'','acceptance claim bounded',2,'552dd91239f700796d05b8191a9a4b4c3117915fc7c3606169c6f40e0bc948e5','{"search":{"property":"acceptance","claim":"bounded","is_fair":false,"ignores_end":false,"may_reduce":false},"expect":"pass","is_shared":true,"diff":null}',57,2,2,'pass',NULL,'',NULL,NULL,NULL,NULL,'local/2',0.040996236999999997874,0.01004457899999999966,0.025707493000000001398,0.0050044750000000004161,56,48,44,12,56,1.3819999999999998951,'{"is_reduced":false,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DNOREDUCE -o pan pan.c","./pan -a -N bounded -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(5,9,'','safety',3,'6f8ec10882dfbca6c10dcb07567e6a330915be4016af86ef05a8445767155d52','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',10,2,2,'pass',NULL,'',NULL,NULL,NULL,NULL,'local/1',0.035337743999999997324,0.0073803610000000002128,0.020944680999999999715,0.0061168419999999999389,24,4,5,0,5,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(6,3,'','safety',4,'16eb41a31a469bf3e982618409a7e519e7eb11022929f2eb0daa73e282c7cb46','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',8,2,2,'fail','invalid-end','invalid end state',NULL,NULL,NULL,1,'local/2',0.050004812000000002647,0.0084608380000000000392,0.030962337999999998972,0.010260774000000000283,28,1,2,0,2,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(7,4,'','safety',5,'e4d751cb7aba63d43ca39f28e3cdbb05966ae3bfb293391c4525b88a4dd17989','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',6,2,2,'pass',NULL,'',NULL,NULL,NULL,NULL,'local/1',0.03988821800000000306,0.0094194859999999994842,0.017424638999999998711,0.01275463999999999938,12,1,2,1,3,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(8,4,'','acceptance claim ends',6,'f0ae6da1496d8aae236cf21951c9e8590cef2ca6b135ad6691d1dc58c20cc2f2','{"search":{"property":"acceptance","claim":"ends","is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',6,2,2,'fail','acceptance-cycle','acceptance cycle',NULL,NULL,NULL,2,'local/2',0.042660888000000000974,0.014586765999999999274,0.018374229999999998341,0.0089917639999999993127,28,3,2,0,2,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -o pan pan.c","./pan -a -N ends -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(9,5,'','safety',7,'86d3e40e70f35c0786b2d3c572605dabdb65be77f58df6c42af8b96e6444e93c','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',4,2,2,'fail','assertion','assertion violated - invalid array index','index.pml',2,'slots[i] = 1',1,'local/1',0.06924149899999999802,0.014510824000000000291,0.033074340000000000683,0.021333108999999999405,12,0,1,0,1,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(10,6,'','safety',8,'a534502e65c1af509d45434f83b1c4483dd47d3fc9cfe24907aca0aaad9b23a3','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',5,2,2,'incomplete','limit','too many processes: Spin has room for 255',NULL,NULL,NULL,NULL,'local/2',0.067775930999999997594,0.0097706240000000003226,0.04540194000000000174,0.012467641999999999266,2044,254,255,0,255,1.8149999999999999467,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM ''-DVECTORSZ=4096'' -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(11,7,'','',9,'','{"search":null,"expect":"pass","is_shared":true,"diff":null}',0,2,2,'error','weave','`missing` is not declared',NULL,NULL,NULL,NULL,NULL,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"is_reduced":false,"is_cached":false,"budget":null,"notes":[],"commands":[],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(12,10,'','non-progress',1,'26e7845406e5771999b619985a80633be570049bd12df204285a9806a5b857c2','{"search":{"property":"non-progress","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',6,3,3,'fail','non-progress-cycle','non-progress cycle',NULL,NULL,NULL,3,'local/1',0.027917206999999999439,0.0059623519999999997562,0.015862959999999998866,0.00573631900000000014,28,5,3,0,3,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DNP -DNOCLAIM -o pan pan.c","./pan -l -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(13,11,'','safety',1,'a593063fa870877633b87e83d42590eea037f2d1001c5bbee440c15c820529a0','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":false,"diff":null}',6,4,4,'pass',NULL,'',NULL,NULL,NULL,NULL,'local/1',0.022571531999999998319,0.0047980979999999997728,0.015017485000000000555,0.0024661750000000001378,12,4,5,0,5,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(14,11,'1.1','safety',2,'17d6425c3fa9f2bdfc288212d2e2636b8350ae5a211f7b73e7eaca8751155e59','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":false,"diff":"--- counter.pml\n+++ counter.pml + drop.asp variant 1.1\n@@ -2,3 +2,3 @@\n init {\n-  count++;\n+  skip;\n   spare++;\n"}',6,4,4,'fail','assertion','assertion violated (count==1)','counter.pml',5,'assert(count == 1)',3,'local/1',0.04718000399999999761,0.019365468999999999738,0.021603515999999999691,0.0058305049999999997156,12,2,3,0,3,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(15,11,'1.2','safety',3,'c991beff26466643781e67814370a4c0f77703178ec8249662ebff0401c83025','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":false,"diff":"--- counter.pml\n+++ counter.pml + drop.asp variant 1.2\n@@ -3,3 +3,3 @@\n   count++;\n-  spare++;\n+  skip;\n   assert(count == 1)\n"}',6,4,4,'pass',NULL,'',NULL,NULL,NULL,NULL,'local/2',0.032045209999999997585,0.0057007309999999996805,0.016532306000000000084,0.0095445300000000007217,12,4,5,0,5,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(16,12,'','safety',1,'96cabc9222e2a369ffe23519984608fb08cfb600ebf34144a7c15af6a818aa95','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',52,5,5,'pass',NULL,'',NULL,NULL,NULL,NULL,'local/1',0.039416213999999998029,0.014165165999999999868,0.016323183000000001524,0.0085773870000000005525,12,10,16,5,21,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(17,13,'','safety',2,'dbee4b91e371d05316b905e35b26d2e3940b66732e5a4ea88515bd025539328c','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',52,5,5,'pass',NULL,'',NULL,NULL,NULL,NULL,'local/2',0.044013886000000002063,0.01064147699999999988,0.029844872000000001455,0.003192537999999999973,12,10,16,5,21,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
INSERT INTO runs VALUES(18,14,'','safety',3,'cddb02c52d099cd47521b009ea37de38d87c8674b529838dc155990badbd50aa','{"search":{"property":"safety","claim":null,"is_fair":false,"ignores_end":false,"may_reduce":true},"expect":"pass","is_shared":true,"diff":null}',52,5,5,'fail','assertion','assertion violated (used<=3)','pool.pml',2,'assert((used<=3))',6,'local/1',0.033124542999999999348,0.011262120999999999937,0.015574940000000000658,0.0058824029999999995904,12,5,7,1,8,1.2299999999999999822,'{"is_reduced":true,"is_cached":false,"budget":{"time":{"secs":600,"nanos":0},"memory_mb":4096},"notes":[],"commands":["spin -a woven.pml","gcc -O2 -fwrapv -DSAFETY -DNOCLAIM -o pan pan.c","./pan -m10000 -w16","spin -t -p woven.pml"],"unreached":[],"reached":[]}');
CREATE TABLE counterexamples (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    path TEXT NOT NULL,
    model BLOB NOT NULL,
    trail BLOB
);
INSERT INTO counterexamples VALUES(1,'{"omitted":0,"steps":[1,2,3,4,5,6,7,8,9],"cycle_start":null,"blocked":[],"values":[["books.sums[0]","0"],["books.sums[1]","3"],["is_open","0"]]}',X'78016592c14e02311445f7fd8a6b8d06743208ba304124ea8a4457ba03624a2999869969332d1842f820bfc31fb3afd30889aba6ed7df79dfbdaf352d70a7d7057189bdbaae4ac778527c852abdac38a9d838053cd563519be0a2d0b2c8c593b7863506d6491e3aac7ce976a4546af93b7c9076ed99fad158d77bd6093179ce93a760bbb8e90d26c6a9f4154b476b167688d73b7a9dc34ddcf314a8a61b86fb5d7d7ec901adc9d72577e6755d0ef21dc3a0be87a89c390d169a0c373a4de63b1f30ab1c7604ef7ed79cc3464b2103522e408d3fe1c66853da271d61606c3a8699454dafad06e7a333f919163f02aa1dda7b1aa0e02df6cd4903121bdde2ad8c64842c27b9c69a7db264f509492da8f294280a43d8dab9f1172376e1b5dfb55875b11f23d5c2c1f718919fff99ef159cd8fb2047846322a3bf2ac44e9541ae000bcd495f6b97096d3845d786adf0909d6ae7d883084871106dd54d0bf3f1df9e17fac97f871522c8a724651e2bf208c8435262c7660bfc696cd26',X'78011dc94b0ac0301442d1f9dd4be199e6d3b8ff85d504e408fa74df20cb9be672f146d16363c4c1ccab629d125fb6c98e8b1f88dd0bd1');
INSERT INTO counterexamples VALUES(6,'{"omitted":0,"steps":[10],"cycle_start":null,"blocked":[11,12],"values":[["round","1"]]}',X'780165cc3b0ec2301084e1dea71885061a14d716e20254b488c2b137c90a635bd1821445be7b5e65eaf9e63f058e048dca93f521b9cf357f43a55c6f2332c70e37bcea37528b090d0b8a51cd288421fda237ca3ae13f210fc9c998090f6ae57c59ecb62f676db066ee35ca013fb9eb77bd118da26626372ed7',X'7801d335b102232e432b032b032e0016b302b1');
INSERT INTO counterexamples VALUES(8,'{"omitted":0,"steps":[13,14],"cycle_start":0,"blocked":[],"values":[["lamp","0"],["is_done","0"]]}',X'7801358cbd0a84301006fb7d8a0fafb92beee05aff0a5f448cd922b866830641c477372a7653cccc4b9c67fc919904c32f8c92917111d28da120a32a70736bd573415d1fddc20893f6710d8ce64cde1f6cb08a3cbf1a5469f6bd512d769228606fe76495f5f3c24e076c882703',X'78011d89b10d00300cc2767e414a68baf0ff614d913cd832e536058e03b8f941bb7ca1dd85139ff803e7d008f5');
INSERT INTO counterexamples VALUES(9,'{"omitted":0,"steps":[15],"cycle_start":null,"blocked":[],"values":[["slots[0]","0"],["slots[1]","0"]]}',X'7801014500baff236c696e6520312022696e6465782e706d6c220a6279746520736c6f74735b325d3b0a696e6974207b20627974652069203d20323b20736c6f74735b695d203d2031207d0a0e8615b3',X'7801d335b102232e432b032b032e0016b302b1');
INSERT INTO counterexamples VALUES(12,'{"omitted":0,"steps":[13,14,13],"cycle_start":1,"blocked":[],"values":[["lamp","1"],["is_done","0"]]}',X'7801358cbd0a84301006fb7d8a0fafb92beee05aff0a5f448cd922b866830641c477372a7653cccc4b9c67fc919904c32f8c92917111d28da120a32a70736bd573415d1fddc20893f6710d8ce64cde1f6cb08a3cbf1a5469f6bd512d769228606fe76495f5f3c24e076c882703',X'78013588c109002010c3fedde540cf5369f71f4ca908792489542a125132e86a22b991ba8ae83218ef13e53f7f2ee701dbd50d2e');
INSERT INTO counterexamples VALUES(14,'{"omitted":0,"steps":[16,17,18],"cycle_start":null,"blocked":[],"values":[["count","0"],["spare","1"]]}',X'78015d8c3d0a85301006fb3dc5475ef3441104bbe061a26e11d4b8646321e2ddfd412c6c6786f98d3e302a986e5e42e258ca341a6ad7c4b849011517d9920f3e61a3b7efe32ca5533104e8e0c53eaafeac4e7b0df2dc9ea153e598fef7194d832aa39d0ed6ce28b3',X'7801d335b102232e432b032b032e232069c8650c248db80045bd04d5');
INSERT INTO counterexamples VALUES(18,'{"omitted":0,"steps":[19,20,21,22,23,21],"cycle_start":null,"blocked":[],"values":[["used","4"]]}',X'7801bd92414f83401085effb2b5ef0526ad50207139044136b3d8b3da9872d4c95148100d290a6ffdd7510a1588d9ac6cb6e6667f6ed7cf3f6200a6382012d4d92e898e212035fe6044bd7c4c910538a29930505985758912c09aac6465d33c2cc9bdc78ae29300430cb29bb331e903fc98c5c1301e54b776d6c3a59f3abeca5aa557755e989d8ee297d8e3431af0ac24b4e8123c2985bbe954b1aa8936c54bfa763cd0570ebedb03e762073d556f1561ae0cc5560d8341ad3b0fc56e3a8d65017ea964e778e49fa85d2419a257e51a584495c0e74ac8537b6a14678b1921578b9ca8830fce01bb76a9a00c24503de4bd8b6d20ee36231d0ce7d19456074630453bf8f35dde9c40e1e93228167fc4acaec4971dc48296fb1081de1194c734d19eda4e97ca16d9a5ee2130d9bd0a169e3a685f1fe682c3568a63199866d61a4fff3c66a687e3418f6a2b69907c3713b18d4de584cc320bcf4687a2fb53fad97f88337e6fe688c776f36e2150c914f3e',X'78011dc5d10900200800d1ffdb2550330bf71f2c158e77cb73425352b052d9a5e1a506a77789dee303d75708b6');
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    step TEXT NOT NULL UNIQUE
);
INSERT INTO steps VALUES(1,'{"pid":1,"process":"Client","file":"shop.pml","line":21,"text":"line!ask,LIMIT","is_advice":false,"changes":[],"transfer":{"is_send":true,"queue":1,"channel":"line","fields":"ask,3"},"output":""}');
INSERT INTO steps VALUES(2,'{"pid":0,"process":"Server","file":"shop.pml","line":13,"text":"line?ask,sum","is_advice":false,"changes":[["sum","3"]],"transfer":{"is_send":false,"queue":1,"channel":"line","fields":"ask,3"},"output":""}');
INSERT INTO steps VALUES(3,'{"pid":0,"process":"Server","file":"parts/pay.h","line":2,"text":"books.sums[1] = sum","is_advice":false,"changes":[["books.sums[1]","3"]],"transfer":null,"output":""}');
INSERT INTO steps VALUES(4,'{"pid":0,"process":"Server","file":"parts/pay.h","line":3,"text":"sum = (sum+1)","is_advice":false,"changes":[["sum","4"]],"transfer":null,"output":""}');
INSERT INTO steps VALUES(5,'{"pid":0,"process":"Server","file":"shop.pml","line":15,"text":"printf(\"paid <%d> & \\\"é\\\"\\n\", sum)","is_advice":false,"changes":[],"transfer":null,"output":"paid <4> & \"é\""}');
INSERT INTO steps VALUES(6,'{"pid":0,"process":"Server","file":"shop.pml","line":16,"text":"receipt!paid","is_advice":false,"changes":[],"transfer":{"is_send":true,"queue":2,"channel":"receipt","fields":"paid"},"output":""}');
INSERT INTO steps VALUES(7,'{"pid":1,"process":"Client","file":"shop.pml","line":22,"text":"receipt?paid","is_advice":false,"changes":[],"transfer":{"is_send":false,"queue":2,"channel":"receipt","fields":"paid"},"output":""}');
INSERT INTO steps VALUES(8,'{"pid":0,"process":"Server","file":"shop.pml","line":17,"text":"is_open = false","is_advice":false,"changes":[["is_open","0"]],"transfer":null,"output":""}');
INSERT INTO steps VALUES(9,'{"pid":0,"process":"Server","file":"limit.asp","line":2,"text":"assert(books.sums[1] <= 2)","is_advice":true,"changes":[],"transfer":null,"output":""}');
INSERT INTO steps VALUES(10,'{"pid":0,"process":"Left","file":"deadlock.pml","line":3,"text":"round = 1","is_advice":false,"changes":[["round","1"]],"transfer":null,"output":""}');
INSERT INTO steps VALUES(11,'{"pid":1,"process":"Right","file":"deadlock.pml","line":4,"text":"ping?1","is_advice":false,"changes":[],"transfer":null,"output":""}');
INSERT INTO steps VALUES(12,'{"pid":0,"process":"Left","file":"deadlock.pml","line":3,"text":"ping?0","is_advice":false,"changes":[],"transfer":null,"output":""}');
INSERT INTO steps VALUES(13,'{"pid":0,"process":"Blink","file":"blink.pml","line":3,"text":"lamp = 1 - lamp","is_advice":false,"changes":[["lamp","1"]],"transfer":null,"output":""}');
INSERT INTO steps VALUES(14,'{"pid":0,"process":"Blink","file":"blink.pml","line":3,"text":"lamp = 1 - lamp","is_advice":false,"changes":[["lamp","0"]],"transfer":null,"output":""}');
INSERT INTO steps VALUES(15,'{"pid":0,"process":"init","file":"index.pml","line":2,"text":"slots[i] = 1","is_advice":false,"changes":[["i","2"]],"transfer":null,"output":""}');
INSERT INTO steps VALUES(16,'{"pid":0,"process":"init","file":"drop.asp","line":1,"text":"skip","is_advice":true,"changes":[],"transfer":null,"output":""}');
INSERT INTO steps VALUES(17,'{"pid":0,"process":"init","file":"counter.pml","line":4,"text":"spare++","is_advice":false,"changes":[["spare","1"]],"transfer":null,"output":""}');
INSERT INTO steps VALUES(18,'{"pid":0,"process":"init","file":"counter.pml","line":5,"text":"assert(count == 1)","is_advice":false,"changes":[],"transfer":null,"output":""}');
INSERT INTO steps VALUES(19,'{"pid":0,"process":"Env","file":"pool.env","line":10,"text":"printf(\"@call Take(1, 2)\\n\")","is_advice":false,"changes":[],"transfer":null,"output":"@call Take(1, 2)"}');
INSERT INTO steps VALUES(20,'{"pid":0,"process":"Env","file":"pool.pml","line":2,"text":"used = (used+2)","is_advice":false,"changes":[["used","2"]],"transfer":null,"output":""}');
INSERT INTO steps VALUES(21,'{"pid":0,"process":"Env","file":"pool.pml","line":2,"text":"assert((used<=3))","is_advice":false,"changes":[],"transfer":null,"output":""}');
INSERT INTO steps VALUES(22,'{"pid":0,"process":"Env","file":"pool.env","line":10,"text":"printf(\"@call Take(2, 2)\\n\")","is_advice":false,"changes":[],"transfer":null,"output":"@call Take(2, 2)"}');
INSERT INTO steps VALUES(23,'{"pid":0,"process":"Env","file":"pool.pml","line":2,"text":"used = (used+2)","is_advice":false,"changes":[["used","4"]],"transfer":null,"output":""}');
COMMIT;
PRAGMA application_id = 2003132790;
PRAGMA user_version = 1;
