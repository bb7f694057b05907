import type { Database } from 'better-sqlite3';
import { UserError } from '../domain/errors';
import { LabelLog, type Author, type Direction, type PastMark } from '../domain/label-log';
import { compareEvents, type LabelEvent, type MarkEdit, type Reverted } from '../domain/marks';
import type { RolloutId, RolloutText } from '../domain/rollout';
import type { DatabaseFile } from './database-file';
import { appendEvents, eventsAfter } from './label-events';
import { newOwner, wasKilled } from './undo-owner';

export interface LabelledRollout {
  id: RolloutId;
  /** Where it was last seen. */
  file: string;
  rollout: RolloutText;
}

/** Undo takes back an annotator's own actions in one view: a data set's list, or a queue. */
export interface Actor {
  annotator: string;
  view: string;
}

export interface LabelAction extends Actor, Author {
  target: LabelledRollout;
  edits: MarkEdit[];
}

interface Place {
  file: string;
  attachedTo?: RolloutId;
}

type ActionRow = Record<'rollout' | 'before' | 'after', string> & { seq: number };

/** A window's own actions, and those of windows that have closed. */
const ownActions = 'annotator = ? AND scope = ? AND (owner = ? OR owner IS NULL)';

/** The project's label log and undo stacks, in SQLite. */
export class LabelStore {
  private log = new LabelLog(() => Date.now());
  private source?: Database;
  private lastSeq = 0;
  private changes = 0;
  private owner?: string;
  private known?: { version: unknown; places: Map<RolloutId, Place> };

  constructor(private readonly file: DatabaseFile) {}

  /** Takes in what any process has written. The number that it returns moves whenever the labels do. */
  refresh(): number {
    this.file.read((database) => {
      if (database !== this.source) {
        this.log = new LabelLog(() => Date.now());
        this.source = database;
        this.lastSeq = 0;
        this.known = undefined;
        this.changes++;
      }
      const { events, last } = eventsAfter(database, this.lastSeq);
      this.log.add(events);
      this.lastSeq = last;
      this.changes += events.length;
    });
    return this.changes;
  }

  read(): LabelLog {
    this.refresh();
    return this.log;
  }

  all(): LabelLog['current'] {
    return this.read().current;
  }

  marksOf(rollout: RolloutId): readonly LabelEvent[] {
    return this.read().marksOf(rollout);
  }

  /** How many steps each annotator has labelled. A label that was attached to another rollout counts once. */
  counts(): ReadonlyMap<string, number> {
    const places = this.places();
    const counts = new Map(this.log.counts);
    for (const [id, { attachedTo }] of places) {
      for (const { annotator, label } of attachedTo ? this.log.marksOf(id) : [])
        if (label !== null) counts.set(annotator, (counts.get(annotator) ?? 0) - 1);
    }
    return counts;
  }

  /** The whole log, in time order. */
  history(): LabelEvent[] {
    return this.file.read((database) => eventsAfter(database, 0).events.sort(compareEvents)) ?? [];
  }

  /** Returns how many events were new. */
  merge(events: Iterable<LabelEvent>): number {
    return this.file.write((database) => appendEvents(database, events));
  }

  record({ view, target, edits, ...author }: LabelAction): void {
    const stack = [author.annotator, view, (this.owner ??= newOwner())];
    this.file.write((database) => {
      const { events, change } = this.read().edit(author, target.id, edits);
      appendEvents(database, events);
      storeRollout(database, target);
      database.prepare(`DELETE FROM actions WHERE ${ownActions} AND undone = 1`).run(...stack);
      database
        .prepare(
          'INSERT INTO actions (annotator, scope, owner, rollout, before, after) VALUES (?, ?, ?, ?, ?, ?)',
        )
        .run(...stack, target.id, JSON.stringify(change.before), JSON.stringify(change.after));
    });
    this.known?.places.set(target.id, { file: target.file });
  }

  /** An action whose every step has a newer mark is dropped, so that the next undo reaches the one before it. */
  revert({ annotator, view }: Actor, direction: Direction): Reverted | undefined {
    const owner = (this.owner ??= newOwner());
    const undoing = direction === 'undo';
    return this.file.write((database) => {
      const owners = database.prepare<[], string>('SELECT DISTINCT owner FROM actions WHERE owner NOT NULL');
      for (const killed of owners.pluck().all().filter(wasKilled)) release(database, killed);
      const action = database
        .prepare<unknown[], ActionRow>(
          `SELECT * FROM actions WHERE ${ownActions} AND undone = ? ORDER BY seq ${undoing ? 'DESC' : 'ASC'} LIMIT 1`,
        )
        .get(annotator, view, owner, Number(!undoing));
      if (!action) return undefined;
      const { rollout, seq } = action;
      const [before, after] = [action.before, action.after].map((marks) => JSON.parse(marks) as PastMark[]);
      const events = this.read().revert(annotator, { rollout, before, after }, direction);
      appendEvents(database, events);
      if (events.length === 0) database.prepare('DELETE FROM actions WHERE seq = ?').run(seq);
      else database.prepare('UPDATE actions SET undone = ? WHERE seq = ?').run(Number(undoing), seq);
      const { step } = events.at(0) ?? after[0];
      return { rollout, step, changed: events.length, kept: after.length - events.length };
    });
  }

  /** Lets the next window undo what this one did. */
  releaseUndo(): void {
    const { owner } = this;
    this.owner = undefined;
    try {
      if (owner) this.file.write((database) => release(database, owner));
    } catch (error) {
      // They are released all the same once this process has ended.
      if (!(error instanceof UserError)) throw error;
    }
  }

  /** Where each rollout was last seen. Imported labels that never met their rollout have no entry. */
  places(): ReadonlyMap<RolloutId, Place> {
    this.refresh();
    this.file.read((database) => {
      // It moves when another connection writes.
      const version = database.pragma('data_version', { simple: true });
      if (this.known?.version === version) return;
      const rows = database
        .prepare<[], [RolloutId, string, RolloutId | null]>('SELECT id, file, attached_to FROM rollouts')
        .raw()
        .all();
      this.known = {
        version,
        places: new Map(rows.map(([id, file, to]) => [id, { file, attachedTo: to ?? undefined }])),
      };
    });
    return this.known?.places ?? new Map();
  }

  saveRollouts(rollouts: LabelledRollout[]): void {
    this.file.write((database) => rollouts.forEach((rollout) => storeRollout(database, rollout)));
    this.known = undefined;
  }

  /** Copies each rollout's events to its target. The originals stay, so doing it twice changes nothing. */
  attach(targets: ReadonlyMap<RolloutId, LabelledRollout>): void {
    this.file.write((database) => {
      const log = this.read();
      for (const [id, target] of targets) {
        appendEvents(
          database,
          log.eventsOf(id).map((event) => ({ ...event, rollout: target.id })),
        );
        storeRollout(database, target);
        database.prepare('UPDATE rollouts SET attached_to = ? WHERE id = ?').run(target.id, id);
      }
    });
    this.known = undefined;
  }

  contentOf(id: RolloutId): RolloutText | undefined {
    const content = this.file.read((database) =>
      database.prepare<[string], string>('SELECT content FROM rollouts WHERE id = ?').pluck().get(id),
    );
    return content === undefined ? undefined : (JSON.parse(content) as RolloutText);
  }
}

function release(database: Database, owner: string): void {
  database.prepare('UPDATE actions SET owner = NULL WHERE owner = ?').run(owner);
}

function storeRollout(database: Database, { id, file, rollout }: LabelledRollout): void {
  const { question, images, steps } = rollout;
  database
    .prepare(
      `INSERT INTO rollouts (id, file, content) VALUES (?, ?, ?) ON CONFLICT
       DO UPDATE SET file = excluded.file, attached_to = NULL WHERE file <> excluded.file OR attached_to NOT NULL`,
    )
    .run(id, file, JSON.stringify({ question, images, steps: steps.map(({ text }) => ({ text })) }));
}
