BEGIN TRANSACTION;
CREATE TABLE batch (salt TEXT NOT NULL);
INSERT INTO "batch" VALUES('c930850039eb182c');
CREATE TABLE runs (
        key TEXT PRIMARY KEY,
        row TEXT NOT NULL,
        arm TEXT NOT NULL,
        repeat INTEGER NOT NULL,
        status TEXT NOT NULL DEFAULT 'running',
        calls INTEGER NOT NULL DEFAULT 0,
        cost REAL NOT NULL DEFAULT 0,
        outcome TEXT
    );
INSERT INTO "runs" VALUES('787008aa2d227bbc50952cba','q61c659a166','board',1,'accepted',3,0.0,'{"run":"4d0226a209bfb7","status":"accepted","deliberation":{"question":"Should we renew the lease?","positions":{"ann":{"stance":"support","confidence":1.0,"choice":"yes"},"ben":{"stance":"support","confidence":1.0,"choice":"yes"}},"key_tensions":[],"evidence_gaps":[],"recommendation":null,"confidence":null,"for_evaluator":true},"decision":{"winner":"yes","counts":{"yes":2},"dissent":[],"changed":[],"recommendation_departs":false},"result":{"outcome":"decided"},"evaluation":{"scores":{"reasons":5},"weighted_total":5,"threshold":3.5,"passed":true,"attempts":1,"best_attempt":1,"missed":{}},"usage":{"calls":3,"input_tokens":598,"output_tokens":76,"cached_tokens":0,"cost":null,"seconds":0.03},"committee":"board","protocol":"poll","mode":"per-persona","simulated":false,"models":{"ann":"openai/mock","ben":"openai/mock","evaluator":"openai/mock"},"absent":[],"notes":[],"files":[],"first_majority":null}');
INSERT INTO "runs" VALUES('978424fb7ebd85f5ec6b13be','qe7146a9177','board',1,'paused',2,0.0,'{"run":"8e4332cc289b0e","status":"paused","deliberation":{"question":"Which way should the crane go?","positions":{"ann":{"stance":"support","confidence":1.0,"choice":"Bridge"},"ben":{"stance":"support","confidence":1.0,"choice":"Bridge"}},"key_tensions":[],"evidence_gaps":[],"recommendation":null,"confidence":null,"for_evaluator":true},"decision":{"winner":"Bridge","counts":{"Bridge":2,"Ring road":0},"dissent":[],"changed":[],"recommendation_departs":false},"result":{},"evaluation":null,"usage":{"calls":2,"input_tokens":349,"output_tokens":54,"cached_tokens":0,"cost":null,"seconds":0.02},"committee":"board","protocol":"poll","mode":"per-persona","simulated":false,"models":{"ann":"openai/mock","ben":"openai/mock"},"absent":[],"notes":[],"files":[],"pending":{"prompt":"1 more call would pass the cap of 5, with 5 made. Raise --max-calls to 6 or more.","schema":{},"budget":true},"first_majority":null}');
COMMIT;
PRAGMA user_version = 1;
