import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { placeIn } from '../../corpus/source-files';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { RolloutId } from '../../domain/rollout';
import type { RolloutScores, ScoreOutcome, ScoreSet } from '../../domain/score-set';
import type { ScoringReport } from '../../domain/scoring-report';
import { formatCount } from '../../domain/wording';
import { describeDevice, type Scorer } from '../../scorer/scorer';
import { ScorerCrash } from '../../scorer/scorer-process';
import type { Dataset } from '../dataset';
import { waitFor } from '../shared-work';
import { readBatch, WaitingRows } from './question-batches';
import { scoreSetOf } from './score-sets';
import type { ScorerKeeper } from './scorer-keeper';

/** Where a job keeps its results, and learns what an earlier job has done. */
export interface ScoreSink {
  isScored: (row: number) => boolean;
  save: (results: RolloutScores[]) => void;
}

export interface ScoringTask {
  rows: Uint32Array;
  /** Called once the device is known, since the precision is part of the set. */
  openSink: (set: ScoreSet, scorer: Scorer) => Promise<ScoreSink>;
  /** The rollout on screen. */
  focus?: () => RolloutId | undefined;
}

const saveMilliseconds = 1000;
const maxCrashesInARow = 3;
const listedFailures = 5;

/** Scores the rows that have no score yet. What was done before a failure or a cancel is kept. */
export function scoreRows(
  dataset: Dataset,
  keeper: ScorerKeeper,
  task: ScoringTask,
  job: Job,
): Promise<ScoringReport> {
  return keeper.use(job, async (getScorer) => {
    const content = await dataset.content(job);
    const first = await getScorer();
    const set = scoreSetOf(first);
    const sink = await task.openSink(set, first);
    const rows = task.rows.filter((row) => !sink.isScored(row));
    const waiting = new WaitingRows(dataset, content, rows);
    const seesImages = keeper.model.architecture.tower !== undefined;
    const device = describeDevice(first.device);
    const report: ScoringReport = {
      ...{ set, device, earlier: task.rows.length - rows.length, scored: 0, failed: 0 },
      ...{ failures: [], transparent: 0, unseenImages: 0, seconds: 0 },
    };
    const started = Date.now();
    const unsaved: RolloutScores[] = [];
    let saved = 0;

    const save = (): void => {
      if (unsaved.length > 0) sink.save(unsaved.splice(0));
      saved = Date.now();
    };
    const showProgress = (): void => {
      const done = report.scored + report.failed;
      job.report({
        stage: 'Scoring',
        done,
        total: rows.length,
        detail: `${formatCount(done)} of ${formatCount(rows.length)} · ${device}`,
      });
    };
    const record = (some: number[], outcomes: ScoreOutcome[], urgent = false): void => {
      some.forEach((row, at) => {
        const { error } = outcomes[at];
        unsaved.push({ rollout: content.ids.at(row), ...outcomes[at] });
        if (error === undefined) report.scored++;
        else if (report.failed++ < listedFailures) {
          report.failures.push({
            place: placeIn(dataset.corpus.fileOf(row), dataset.corpus.columns.line[row]),
            error,
          });
        }
      });
      if (urgent || Date.now() - saved > saveMilliseconds) save();
      showProgress();
    };
    /** Gives the crash, if there was one. */
    const scoreBatch = async (
      scorer: Scorer,
      some: number[],
      urgent: boolean,
    ): Promise<ScorerCrash | undefined> => {
      const batch = await readBatch(dataset, some, seesImages);
      if (typeof batch === 'string') {
        record(
          some,
          some.map(() => ({ error: batch })),
          urgent,
        );
        // Thousands of missing images in a row must not hold up the thread.
        return nextTurn(undefined);
      }
      try {
        const { outcomes, transparent } = await waitFor(scorer.score({ ...batch, urgent }), job.signal);
        if (transparent) report.transparent += some.length;
        if (!seesImages && dataset.corpus.read(some[0]).images.length > 0) report.unseenImages += some.length;
        return void record(some, outcomes, urgent);
      } catch (error) {
        if (error instanceof ScorerCrash || !scorer.alive) return error as ScorerCrash;
        throw error;
      }
    };

    setMaxListeners(0, job.signal);
    showProgress();
    try {
      for (let scorer = first, crashes = 0; ; scorer = await getScorer()) {
        const suspects: number[] = [];
        let stopped = false;
        const lane = async (): Promise<void> => {
          for (let next; !stopped && scorer.alive && (next = waiting.take(task.focus?.()));) {
            job.signal.throwIfAborted();
            if (await scoreBatch(scorer, next.rows, next.urgent)) suspects.push(...next.rows);
          }
        };
        await Promise.all(Array.from({ length: scorer.lookahead }, lane)).finally(() => (stopped = true));
        if (scorer.alive) break;
        // One at a time, so that only the rollout which is too much for the device gets an error.
        for (const row of suspects) {
          const crash = await scoreBatch(await getScorer(), [row], false);
          job.signal.throwIfAborted();
          crashes = crash ? crashes + 1 : 0;
          if (crash) record([row], [{ error: crash.message }]);
          if (crash && crashes >= maxCrashesInARow) {
            throw new UserError(
              `${crash.message} It did so on ${crashes} rollouts in a row. Try the precision int8, or a smaller model.`,
            );
          }
        }
      }
    } finally {
      save();
    }
    return { ...report, seconds: (Date.now() - started) / 1000 };
  });
}
