// The schema, as the steps that build it. Never change a step that has been released: add one.

/** The columns by which tasks are tallied. */
export const KIND = "location, state, status, rank, lapsed";

const kindOf = (row: string): string => KIND.replace(/\w+/g, `${row}.$&`);

const tallying = (event: string, changes: string): string => `
CREATE FUNCTION tally_${event}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO taskyard.tallies AS t ${changes}
  ON CONFLICT (writer, ${KIND}) DO UPDATE SET n = t.n + excluded.n;
  RETURN NULL;
END $$;`;

const FIRST = `
CREATE TABLE versions (schema_version integer NOT NULL, row_version integer NOT NULL);
INSERT INTO versions VALUES (0, 0);

-- The first four columns are the truth. The rest are derived from them, for listings.
CREATE TABLE tasks (
  uuid uuid PRIMARY KEY,
  filename text NOT NULL,
  location text COLLATE "C" NOT NULL,
  record bytea NOT NULL,
  row_json text NOT NULL,
  state text COLLATE "C" NOT NULL,
  status text COLLATE "C" NOT NULL,
  rank integer NOT NULL,
  expires double precision,
  -- Known to have expired, which keeps it out of the way of listings.
  lapsed boolean NOT NULL,
  source text NOT NULL,
  target text NOT NULL,
  type text NOT NULL,
  backend text,
  cwd text NOT NULL,
  search text NOT NULL,
  attention text COLLATE "C" NOT NULL,
  newest text COLLATE "C" NOT NULL
);
CREATE INDEX ON tasks (location, state, lapsed, attention);
CREATE INDEX ON tasks (location, state, lapsed, newest);
CREATE INDEX ON tasks (lapsed, expires) WHERE expires IS NOT NULL;

CREATE TABLE marks (
  tag text COLLATE "C",
  key text COLLATE "C",
  uuid uuid REFERENCES tasks ON DELETE CASCADE,
  PRIMARY KEY (tag, key, uuid)
);
CREATE INDEX ON marks (uuid);

-- How many tasks there are of each kind, as the sum of what each connection has added and taken away.
-- No two connections write one row, so counting makes no writer wait for another.
CREATE TABLE tallies (
  writer integer,
  location text COLLATE "C",
  state text COLLATE "C",
  status text COLLATE "C",
  rank integer,
  lapsed boolean,
  n bigint NOT NULL,
  PRIMARY KEY (writer, location, state, status, rank, lapsed)
) WITH (fillfactor = 50);

${tallying("insert", `SELECT pg_backend_pid(), ${KIND}, count(*) FROM added GROUP BY ${KIND}`)}
CREATE TRIGGER tally_insert AFTER INSERT ON tasks REFERENCING NEW TABLE added EXECUTE FUNCTION tally_insert();

${tallying("delete", `SELECT pg_backend_pid(), ${KIND}, -count(*) FROM removed GROUP BY ${KIND}`)}
CREATE TRIGGER tally_delete AFTER DELETE ON tasks REFERENCING OLD TABLE removed EXECUTE FUNCTION tally_delete();

-- By row, which is quicker for the one row of a change.
${tallying("update", `VALUES (pg_backend_pid(), ${kindOf("OLD")}, -1), (pg_backend_pid(), ${kindOf("NEW")}, 1)`)}
CREATE TRIGGER tally_update AFTER UPDATE ON tasks FOR EACH ROW
  WHEN ((${kindOf("OLD")}) <> (${kindOf("NEW")})) EXECUTE FUNCTION tally_update();

CREATE TABLE documents (
  kind text COLLATE "C",
  key text COLLATE "C",
  json text NOT NULL,
  PRIMARY KEY (kind, key)
);

-- The files beside each record. "start" is the offset of a chunk in its file.
CREATE TABLE chunks (
  uuid uuid,
  name text COLLATE "C",
  start bigint,
  data bytea NOT NULL,
  PRIMARY KEY (uuid, name, start)
);`;

export const STEPS = [FIRST];
