export const samplingTables = `
  -- A replaced row gets a new seq, so that a reader can follow the table by seq alone.
  CREATE TABLE remeasurements (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    rollout TEXT NOT NULL,
    step INTEGER NOT NULL,
    policy TEXT NOT NULL,
    reference TEXT NOT NULL,
    correct INTEGER NOT NULL,
    total INTEGER NOT NULL,
    cutOff INTEGER NOT NULL,
    unreadable INTEGER NOT NULL,
    UNIQUE (rollout, step, policy, reference)
  ) STRICT;
  CREATE TABLE continuations (
    id INTEGER PRIMARY KEY,
    rollout TEXT NOT NULL,
    step INTEGER NOT NULL,
    policy TEXT NOT NULL,
    reference TEXT NOT NULL,
    verdict TEXT NOT NULL,
    answer TEXT,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX continuations_by_step ON continuations (rollout, step);
`;
