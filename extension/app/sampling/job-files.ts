import { existsSync, rmSync } from 'node:fs';
import { z } from 'zod';
import { addTallies, emptyTally, type Tally } from '../../domain/continuations';
import { UserError } from '../../domain/errors';
import { checkFormatVersion } from '../../domain/stored-format';
import { plural } from '../../domain/wording';
import { parseRecord } from '../../formats/line';
import { appendLines } from '../../platform/append-log';
import { isMarked, markOutput, markPath } from '../../platform/output-mark';
import type { OutputTotals } from '../../protocol/calls/sampling';
import { fileLines } from '../file-lines';

// A job has two files. The output holds finished rollouts, and a journal beside it the answers towards the rest.

const version = 1;

/** What must stay the same for a job to resume, by the names of the command line's options. */
export type JobSettings = Record<string, string | number | boolean>;

const stampSchema = z.object({
  version: z.number(),
  settings: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
});
const count = z.int().min(0);
const rowSchema = z.object({
  mc_job: z.object({ rollout: z.string(), cut_off: count, unreadable: count, solution_cut_off: z.boolean() }),
  steps_with_score: z.array(z.object({ num_mc_correct: count, num_mc_total: count })),
});
export type OutputRow = z.output<typeof rowSchema>;
const entrySchema = z.union([
  z.object({ rollout: z.string(), text: z.string(), cutOff: z.boolean() }),
  z.object({
    rollout: z.string(),
    step: count,
    correct: count,
    total: count,
    cutOff: count,
    unreadable: count,
  }),
]);
type Entry = z.output<typeof entrySchema>;

export interface Unfinished {
  solution?: { text: string; cutOff: boolean };
  tallies: (Tally | undefined)[];
}

function recordIn(bytes: Buffer | undefined): Record<string, unknown> | undefined {
  try {
    return bytes && parseRecord(bytes);
  } catch {
    return undefined;
  }
}

/** What a job has done so far, and the only writer of its files. */
export class JobFiles {
  readonly finished = new Set<string>();
  readonly totals: OutputTotals = { rollouts: 0, steps: 0, cutOffSolutions: 0, ...emptyTally };
  private readonly unfinished = new Map<string, Unfinished>();
  private readonly journal: string;
  private discarded = false;

  constructor(
    private readonly out: string,
    private readonly settings: JobSettings,
  ) {
    this.journal = `${out}.journal`;
  }

  async load(signal: AbortSignal): Promise<void> {
    for await (const { bytes, line, ended } of fileLines(this.out, signal)) {
      const record = recordIn(bytes);
      // A kill in mid-write tears the last line. The journal still holds what went into it.
      if (!record && !ended && (this.finished.size > 0 || existsSync(this.journal))) break;
      this.checkStamp(record?.mc_job, `Line ${line} of ${this.out}`);
      const { data } = rowSchema.safeParse(record);
      if (!data) throw this.refusal(`Line ${line} of ${this.out} has been changed`);
      this.count(data);
    }
    for await (const { bytes, line, ended } of fileLines(this.journal, signal)) {
      const record = recordIn(bytes);
      const { data } = entrySchema.safeParse(record);
      if (!record && !ended) break;
      if (line === 1 || record?.settings) this.checkStamp(record, this.journal);
      else if (data && !this.finished.has(data.rollout)) this.apply(data);
    }
  }

  /** A row whose question or answer has since been corrected must not stay beside its replacement. */
  checkStillAsked(questionKeys: ReadonlySet<string>): void {
    const stale = [...this.finished].flatMap((rollout, at) =>
      questionKeys.has(rollout.split('/')[0]) ? [] : [at + 1],
    );
    if (stale.length === 0) return;
    const lines = `${stale.slice(0, 20).join(', ')}${stale.length > 20 ? ', …' : ''}`;
    throw new UserError(
      `${this.out} has ${plural(stale.length, 'rollout')} whose question or answer has since changed or gone (line ${lines}). Delete those lines and run the job again, or choose another file.`,
    );
  }

  /** The files stay until the job begins, so that a plan changes nothing. */
  discard(): void {
    this.discarded = true;
  }

  begin(): void {
    for (const path of this.discarded ? [this.journal, this.out] : []) rmSync(path, { force: true });
    this.append(this.journal, [{ version, settings: this.settings }]);
    this.append(this.out, []);
    if (this.finished.size === 0) markOutput(this.out);
  }

  progressOf(rollout: string): Unfinished {
    return this.unfinished.get(rollout) ?? { tallies: [] };
  }

  record(entries: Entry[]): void {
    this.append(this.journal, entries);
    for (const entry of entries) this.apply(entry);
  }

  write(rows: OutputRow[]): void {
    const stamped = rows.map((row) => ({
      ...row,
      mc_job: { version, settings: this.settings, ...row.mc_job },
    }));
    this.append(this.out, stamped);
    for (const row of rows) this.count(row);
  }

  /** The journal goes once it holds nothing that the output lacks, and so does an output without rows. */
  end(): void {
    if (this.unfinished.size === 0) rmSync(this.journal, { force: true });
    if (this.finished.size > 0 && isMarked(this.out)) markOutput(this.out);
    for (const path of this.finished.size === 0 ? [this.out, markPath(this.out)] : [])
      rmSync(path, { force: true });
  }

  private append(path: string, records: object[]): void {
    appendLines(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  }

  private apply(entry: Entry): void {
    const progress = this.progressOf(entry.rollout);
    this.unfinished.set(entry.rollout, progress);
    if ('text' in entry) progress.solution = entry;
    else progress.tallies[entry.step] = addTallies(progress.tallies[entry.step] ?? emptyTally, entry);
  }

  private count({ mc_job: job, steps_with_score: steps }: OutputRow): void {
    const { totals } = this;
    this.finished.add(job.rollout);
    this.unfinished.delete(job.rollout);
    totals.rollouts++;
    totals.steps += steps.length;
    totals.cutOffSolutions += Number(job.solution_cut_off);
    totals.cutOff += job.cut_off;
    totals.unreadable += job.unreadable;
    for (const step of steps) {
      totals.correct += step.num_mc_correct;
      totals.total += step.num_mc_total;
    }
  }

  private checkStamp(stamp: unknown, place: string): void {
    checkFormatVersion((stamp as { version?: unknown } | undefined)?.version, version, place);
    const { data } = stampSchema.safeParse(stamp);
    if (!data) throw this.refusal(`${place} was not written by a job of this kind`);
    const name = Object.keys(this.settings).find((each) => data.settings[each] !== this.settings[each]);
    if (name === 'instruction') throw this.refusal(`${place} was made with another instruction`);
    if (name)
      throw this.refusal(`${place} was made with ${name} ${data.settings[name]}, not ${this.settings[name]}`);
  }

  private refusal(cause: string): UserError {
    return new UserError(
      `${cause}, so the job cannot resume there. Choose another file, or start again with --force on the command line.`,
    );
  }
}
