import { addTallies, emptyTally, tallyOf, type Continuation, type Tally } from '../domain/continuations';
import type { RolloutId } from '../domain/rollout';
import type { DatabaseFile } from './database-file';

/** A rollout's id leaves out its reference answer, so counts against an answer that was later corrected stay apart. */
export interface MeasuredStep {
  rollout: RolloutId;
  step: number;
  policy: string;
  reference: string;
}

export type Remeasurement = MeasuredStep & Tally & { seq: number };

const sameStep = 'rollout = :rollout AND step = :step AND policy = :policy AND reference = :reference';

/** Continuations that were sampled again, and their counts for each step and policy model. */
export class RemeasurementBook {
  constructor(private readonly file: DatabaseFile) {}

  add(batches: { key: MeasuredStep; continuations: Continuation[] }[]): void {
    this.file.write((database) => {
      const earlier = database.prepare<MeasuredStep, Tally>(`SELECT * FROM remeasurements WHERE ${sameStep}`);
      const count = database.prepare(
        'REPLACE INTO remeasurements VALUES (NULL, :rollout, :step, :policy, :reference, :correct, :total, :cutOff, :unreadable)',
      );
      const keep = database.prepare(
        'INSERT INTO continuations VALUES (NULL, :rollout, :step, :policy, :reference, :verdict, :answer, :text)',
      );
      for (const { key, continuations } of batches) {
        count.run({ ...key, ...addTallies(earlier.get(key) ?? emptyTally, tallyOf(continuations)) });
        for (const { verdict, answer = null, text } of continuations)
          keep.run({ ...key, verdict, answer, text });
      }
    });
  }

  of(rollout: RolloutId, reference: string): Remeasurement[] {
    return this.select(
      'SELECT * FROM remeasurements WHERE rollout = :rollout AND reference = :reference ORDER BY policy',
      {
        rollout,
        reference,
      },
    );
  }

  /** The counts that were stored after `seq`, in order, a page at a time. */
  page(seq: number): Remeasurement[] {
    return this.select('SELECT * FROM remeasurements WHERE seq > :seq ORDER BY seq LIMIT 500', { seq });
  }

  /** A number that grows whenever any process stores counts. */
  revision(): number {
    return (
      this.select<{ seq: number | null }>('SELECT max(seq) AS seq FROM remeasurements', {}).at(0)?.seq ?? 0
    );
  }

  /** Successes first. */
  continuations(key: MeasuredStep, start: number, count: number): Continuation[] {
    const rows = this.select<Omit<Continuation, 'answer'> & { answer: string | null }>(
      `SELECT verdict, answer, text FROM continuations WHERE ${sameStep}
       ORDER BY verdict != 'right', verdict != 'wrong', id LIMIT :count OFFSET :start`,
      { ...key, start, count },
    );
    return rows.map((row) => ({ ...row, answer: row.answer ?? undefined }));
  }

  private select<Row>(query: string, values: object): Row[] {
    return this.file.read((database) => database.prepare<object, Row>(query).all(values)) ?? [];
  }
}
