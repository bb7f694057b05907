export const scoreTables = `
  CREATE TABLE score_sets (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, kind TEXT NOT NULL, meaning TEXT
  ) STRICT;
  -- A replaced row gets a new seq, so that a reader can follow the table by seq alone.
  CREATE TABLE scores (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    score_set INTEGER NOT NULL REFERENCES score_sets,
    rollout TEXT NOT NULL,
    scores TEXT,
    error TEXT,
    UNIQUE (rollout, score_set)
  ) STRICT;
`;

/** Format version 2. A rollout has a row for each digest of its images, which is '' where none was recorded. */
export const imageDigestMigration = `
  ALTER TABLE score_sets ADD COLUMN created TEXT;
  ALTER TABLE score_sets ADD COLUMN origin TEXT;
  ALTER TABLE scores RENAME TO scores_1;
  CREATE TABLE scores (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    score_set INTEGER NOT NULL REFERENCES score_sets,
    rollout TEXT NOT NULL,
    images TEXT NOT NULL DEFAULT '',
    scores TEXT,
    error TEXT,
    UNIQUE (rollout, score_set, images)
  ) STRICT;
  INSERT INTO scores (seq, score_set, rollout, scores, error)
    SELECT seq, score_set, rollout, scores, error FROM scores_1;
  DROP TABLE scores_1;
`;

/** Shows a read-only file of format version 1 as if it had been migrated. */
export const version1Views = `
  CREATE TEMP VIEW score_sets AS SELECT *, NULL AS created, NULL AS origin FROM main.score_sets;
  CREATE TEMP VIEW scores AS SELECT *, '' AS images FROM main.scores;
`;
