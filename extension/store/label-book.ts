import type { Database } from 'better-sqlite3';
import { applyEdit, compareEvents, type LabelEvent, type Mark, type MarkEdit } from '../domain/marks';
import type { Rollout, RolloutId } from '../domain/rollout';
import type { DatabaseFile } from './database-file';
import { appendEvents, eventsAfter } from './label-events';

export interface LabelledRollout {
  id: RolloutId;
  /** Where it was when it was last labelled. */
  file: string;
  rollout: Pick<Rollout, 'question' | 'images'> & { steps: { text: string }[] };
}

/** Undo takes back an annotator's own actions, within one scope, such as a data set. */
export interface Actor {
  annotator: string;
  scope: string;
}

export interface LabelAction extends Actor, Pick<Mark, 'blind' | 'queue'> {
  target: LabelledRollout;
  edits: MarkEdit[];
}

export interface Reverted {
  rollout: RolloutId;
  step: number | null;
}

/** The project's labels: an append-only log on disk, and its present state in memory. */
export class LabelBook {
  private readonly marks = new Map<RolloutId, LabelEvent[]>();
  private readonly labelCounts = new Map<string, number>();
  private source?: Database;
  private lastSeq = 0;
  private changes = 0;

  constructor(private readonly file: DatabaseFile) {}

  /** Takes in what any process has written. The number that it returns moves whenever the labels do. */
  refresh(): number {
    this.file.read((database) => {
      if (database !== this.source) {
        this.marks.clear();
        this.labelCounts.clear();
        this.source = database;
        this.lastSeq = 0;
        this.changes++;
      }
      for (const [seq, event] of eventsAfter(database, this.lastSeq)) {
        this.absorb(event);
        this.lastSeq = seq;
        this.changes++;
      }
    });
    return this.changes;
  }

  /** The latest event of each annotator on each step, cleared ones included. */
  all(): ReadonlyMap<RolloutId, readonly LabelEvent[]> {
    this.refresh();
    return this.marks;
  }

  marksOf(rollout: RolloutId): readonly LabelEvent[] {
    return this.all().get(rollout) ?? [];
  }

  /** How many steps each annotator has labelled. */
  counts(): ReadonlyMap<string, number> {
    this.refresh();
    return this.labelCounts;
  }

  /** The whole log, in time order. */
  history(): LabelEvent[] {
    return (
      this.file.read((database) =>
        Array.from(eventsAfter(database, 0), ([, event]) => event).sort(compareEvents),
      ) ?? []
    );
  }

  /** Returns how many events were new. */
  merge(events: Iterable<LabelEvent>): number {
    return this.file.write((database) => appendEvents(database, events));
  }

  record({ annotator, scope, target, edits, blind, queue }: LabelAction): void {
    const { question, images, steps } = target.rollout;
    const content = JSON.stringify({ question, images, steps: steps.map(({ text }) => ({ text })) });
    this.file.write((database) => {
      const before = edits.map(
        ({ step }): Mark => this.markAt(target.id, step, annotator) ?? { step, label: null, blind, queue },
      );
      const after = edits.map((edit, index) => applyEdit(before[index], edit, { blind, queue }));
      this.append(database, target.id, annotator, after);
      database
        .prepare(
          'INSERT INTO rollouts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET file = excluded.file WHERE file <> excluded.file',
        )
        .run(target.id, target.file, content);
      database
        .prepare('DELETE FROM actions WHERE annotator = ? AND scope = ? AND undone = 1')
        .run(annotator, scope);
      database
        .prepare('INSERT INTO actions (annotator, scope, rollout, before, after) VALUES (?, ?, ?, ?, ?)')
        .run(annotator, scope, target.id, JSON.stringify(before), JSON.stringify(after));
    });
  }

  /** Appends the marks as they were before the last action, or as they were after the last one undone. */
  revert({ annotator, scope }: Actor, direction: 'undo' | 'redo'): Reverted | undefined {
    const undoing = direction === 'undo';
    return this.file.write((database) => {
      const action = database
        .prepare<
          [string, string, number],
          { seq: number; rollout: RolloutId; before: string; after: string }
        >(
          `SELECT * FROM actions WHERE annotator = ? AND scope = ? AND undone = ? ORDER BY seq ${undoing ? 'DESC' : 'ASC'} LIMIT 1`,
        )
        .get(annotator, scope, Number(!undoing));
      if (!action) return undefined;
      const marks = JSON.parse(undoing ? action.before : action.after) as Mark[];
      // Each queue's own answers are read from the log, so a label that is undone is first withdrawn there.
      const undone = undoing ? (JSON.parse(action.after) as Mark[]) : [];
      const withdrawn = undone.filter(({ queue }, at) => queue !== undefined && queue !== marks[at].queue);
      this.append(
        database,
        action.rollout,
        annotator,
        withdrawn.map(({ step, blind, queue }) => ({ step, label: null, blind, queue })),
      );
      this.append(database, action.rollout, annotator, marks);
      database.prepare('UPDATE actions SET undone = ? WHERE seq = ?').run(Number(undoing), action.seq);
      return { rollout: action.rollout, step: marks[0].step };
    });
  }

  /** The file in which each rollout was last labelled. Imported labels have none. */
  lastSeen(): [RolloutId, string][] {
    return (
      this.file.read((database) =>
        database.prepare<[], [RolloutId, string]>('SELECT id, file FROM rollouts').raw().all(),
      ) ?? []
    );
  }

  contentOf(id: RolloutId): LabelledRollout['rollout'] | undefined {
    const content = this.file.read((database) =>
      database.prepare<[string], string>('SELECT content FROM rollouts WHERE id = ?').pluck().get(id),
    );
    return content === undefined ? undefined : (JSON.parse(content) as LabelledRollout['rollout']);
  }

  private markAt(rollout: RolloutId, step: number | null, annotator: string): LabelEvent | undefined {
    return this.marksOf(rollout).find((mark) => mark.step === step && mark.annotator === annotator);
  }

  private append(database: Database, rollout: RolloutId, annotator: string, marks: Mark[]): void {
    const events = marks.map((mark) => {
      // A new event must win even where this clock is behind the one that stamped the last.
      const last = this.markAt(rollout, mark.step, annotator);
      const time = new Date(Math.max(Date.now(), last ? Date.parse(last.time) + 1 : 0)).toISOString();
      return { ...mark, rollout, annotator, time };
    });
    appendEvents(database, events);
  }

  private absorb(event: LabelEvent): void {
    const marks = this.marks.get(event.rollout) ?? [];
    this.marks.set(event.rollout, marks);
    const at = marks.findIndex((mark) => mark.step === event.step && mark.annotator === event.annotator);
    if (at >= 0 && compareEvents(marks[at], event) > 0) return;
    const gained = Number(event.label !== null) - Number(at >= 0 && marks[at].label !== null);
    this.labelCounts.set(event.annotator, (this.labelCounts.get(event.annotator) ?? 0) + gained);
    marks[at < 0 ? marks.length : at] = event;
  }
}
