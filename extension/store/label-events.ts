import { hash } from 'node:crypto';
import type { Database } from 'better-sqlite3';
import { labelEventLine, type LabelEvent } from '../domain/marks';

export const labelTables = `
  CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    rollout TEXT NOT NULL,
    step INTEGER,
    label INTEGER CHECK (label IN (1, 0, -1)),
    annotator TEXT NOT NULL,
    time TEXT NOT NULL,
    blind INTEGER NOT NULL,
    tag TEXT, note TEXT, skip TEXT, queue TEXT
  ) STRICT;
  -- What was labelled, so that a label still means something when its file has gone.
  CREATE TABLE rollouts (id TEXT PRIMARY KEY, file TEXT NOT NULL, content TEXT NOT NULL) STRICT;
  -- The undo stack. It is local, and is not exported.
  CREATE TABLE actions (
    seq INTEGER PRIMARY KEY,
    annotator TEXT NOT NULL,
    scope TEXT NOT NULL,
    rollout TEXT NOT NULL,
    before TEXT NOT NULL,
    after TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX actions_by_owner ON actions (annotator, scope, undone, seq);
`;

/** Format version 2. */
export const eventOrderMigration = `
  ALTER TABLE events ADD COLUMN after TEXT;
  ALTER TABLE events ADD COLUMN since TEXT;
  -- The open window that made the action. It is null once that window has closed.
  ALTER TABLE actions ADD COLUMN owner TEXT;
  -- The rollout that took over its labels when its image paths changed.
  ALTER TABLE rollouts ADD COLUMN attached_to TEXT;
`;

export const version1LabelViews = `
  CREATE TEMP VIEW events AS SELECT *, NULL AS after, NULL AS since FROM main.events;
  CREATE TEMP VIEW actions AS SELECT *, NULL AS owner FROM main.actions;
  CREATE TEMP VIEW rollouts AS SELECT *, NULL AS attached_to FROM main.rollouts;
`;

export function eventDigest(event: LabelEvent): Buffer {
  return hash('sha256', labelEventLine(event), 'buffer').subarray(0, 16);
}

const optionalFields = ['tag', 'note', 'skip', 'queue', 'after', 'since'] as const;
const columns = `rollout, step, label, annotator, time, blind, ${optionalFields.join(', ')}`;

/** Returns how many were new. An event that is already there changes nothing. */
export function appendEvents(database: Database, events: Iterable<LabelEvent>): number {
  const insert = database.prepare(
    `INSERT INTO events (digest, ${columns}) VALUES (?, ${columns.replace(/\w+/g, '?')}) ON CONFLICT (digest) DO NOTHING`,
  );
  let added = 0;
  for (const event of events) {
    const { rollout, step, label, annotator, time, blind } = event;
    const digest = eventDigest(event);
    const extras = optionalFields.map((field) => event[field] ?? null);
    added += insert.run(digest, rollout, step, label, annotator, time, Number(blind), ...extras).changes;
  }
  return added;
}

/** The events stored after `seq`, and the sequence number of the last. */
export function eventsAfter(database: Database, seq: number): { events: LabelEvent[]; last: number } {
  const rows = database
    .prepare<[number], unknown[]>(`SELECT seq, ${columns} FROM events WHERE seq > ? ORDER BY seq`)
    .raw()
    .all(seq);
  const events = rows.map(([, rollout, step, label, annotator, time, blind, ...extras]) => {
    const event: Record<string, unknown> = { rollout, step, label, annotator, time, blind: blind === 1 };
    optionalFields.forEach((field, at) => (event[field] = extras[at] ?? undefined));
    return event as unknown as LabelEvent;
  });
  return { events, last: (rows.at(-1)?.[0] as number | undefined) ?? seq };
}
