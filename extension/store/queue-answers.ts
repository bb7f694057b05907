import type { Database } from 'better-sqlite3';
import { compareEvents, type LabelEvent } from '../domain/marks';
import type { RolloutId } from '../domain/rollout';
import type { DatabaseFile } from './database-file';
import { eventsAfter } from './label-events';

interface QueueLog {
  seq: number;
  events: Map<RolloutId, LabelEvent[]>;
}

const logs = new WeakMap<Database, QueueLog>();

function absorb({ events }: QueueLog, event: LabelEvent): void {
  const known = events.get(event.rollout) ?? [];
  events.set(event.rollout, known);
  const at = known.findIndex(
    ({ queue, step, annotator }) =>
      queue === event.queue && step === event.step && annotator === event.annotator,
  );
  if (at < 0) known.push(event);
  else if (compareEvents(known[at], event) < 0) known[at] = event;
}

/**
 * The last event of each annotator on each step within each queue. The present label will not do for an estimate:
 * a Hunt that relabels the suspicious steps of a random sample would take just those out of it.
 */
export function queueEvents(file: DatabaseFile): ReadonlyMap<RolloutId, readonly LabelEvent[]> {
  const events = file.read((database) => {
    const log = logs.get(database) ?? { seq: 0, events: new Map<RolloutId, LabelEvent[]>() };
    logs.set(database, log);
    for (const [seq, event] of eventsAfter(database, log.seq)) {
      if (event.queue !== undefined) absorb(log, event);
      log.seq = seq;
    }
    return log.events;
  });
  return events ?? new Map();
}
