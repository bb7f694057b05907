import { closeSync, copyFileSync, openSync, writeSync } from 'node:fs';
import type { Database } from 'better-sqlite3';
import type { LabelEvent } from '../domain/marks';
import { connect, isDamage } from './connection';
import { appendEvents, eventDigest, eventOrderMigration, labelTables } from './label-events';

/** This many failures in a row cross some 8,000 rows of damage. */
const mostFailures = 1000;
const pageCountOffset = 28;

type Row = Record<string, unknown>;

/** A copy under a sound first page, with which SQLite opens a file that is cut short or has lost its header. */
function openWithNewHeader(damaged: string, copy: string): Database {
  const empty = connect(':memory:').exec(labelTables + eventOrderMigration);
  const firstPage = empty.serialize().subarray(0, empty.pragma('page_size', { simple: true }) as number);
  empty.close();
  // Zero makes SQLite go by the file's size.
  firstPage.writeUInt32BE(0, pageCountOffset);
  copyFileSync(damaged, copy);
  const file = openSync(copy, 'r+');
  try {
    writeSync(file, firstPage);
  } finally {
    closeSync(file);
  }
  return connect(copy);
}

/** Gives `keep` each row that can be read, going on after damaged pages. It returns whether the row is sound. */
function forEachReadableRow(database: Database, table: string, keep: (row: Row) => boolean): void {
  const query = `SELECT rowid AS place, * FROM ${table} WHERE rowid > ? ORDER BY rowid`;
  // The stride grows, so that a small hole costs no sound row and a large one little time.
  for (let after = 0, failures = 0; failures < mostFailures; after += Math.ceil(++failures / 64)) {
    try {
      for (const row of database.prepare<[number], Row>(query).iterate(after)) {
        const leap = (row.place as number) - after;
        if (keep(row) && leap > 0 && leap < mostFailures) [after, failures] = [after + leap, 0];
      }
      return;
    } catch (error) {
      if (!isDamage(error)) throw error;
    }
  }
}

/** Each event is stored with its digest, so a garbled one is never taken for a label. */
function verifiedEvent({ digest, step, label, blind, ...texts }: Row): LabelEvent | undefined {
  const present = Object.entries(texts).filter(([, value]) => value !== null);
  const event = { ...Object.fromEntries(present), step, label, blind: blind === 1 } as LabelEvent;
  return Buffer.isBuffer(digest) && eventDigest(event).equals(digest) ? event : undefined;
}

function isJson(text: unknown): boolean {
  try {
    return typeof text === 'string' && !!JSON.parse(text);
  } catch {
    return false;
  }
}

/** Adds the label events that can still be read from a damaged file, which stays as it is. Returns how many were new. */
export function salvageLabels(damaged: string, into: Database): number {
  const source = openWithNewHeader(damaged, `${into.name}.source`);
  try {
    const events: LabelEvent[] = [];
    forEachReadableRow(source, 'events', (row) => {
      const event = verifiedEvent(row);
      if (event) events.push(event);
      return !!event;
    });
    const remember = into.prepare(
      'INSERT INTO rollouts (id, file, content) VALUES (?, ?, ?) ON CONFLICT DO NOTHING',
    );
    forEachReadableRow(source, 'rollouts', ({ id, file, content }) => {
      const sound = typeof id === 'string' && typeof file === 'string' && isJson(content);
      if (sound) remember.run(id, file, content);
      return sound;
    });
    const added = appendEvents(into, events);
    // The backup's undo stack knows nothing of the later labels, and would put earlier ones over them.
    if (added > 0) into.exec('DELETE FROM actions');
    return added;
  } finally {
    source.close();
  }
}
