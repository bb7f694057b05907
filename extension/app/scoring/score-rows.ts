import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { RolloutId } from '../../domain/rollout';
import type { ScoreResult, ScoreSet } from '../../domain/score-set';
import type { ScoringReport } from '../../domain/scoring-report';
import { formatCount } from '../../domain/wording';
import type { Scorer } from '../../scorer/backend';
import type { Dataset } from '../dataset';
import { waitFor } from '../shared-work';
import { readBatch, WaitingRows, type Turn } from './question-batches';
import { scoreSetOf } from './score-sets';
import type { ScorerKeeper } from './scorer-keeper';
import { Tally, type ScoreSink } from './tally';

export interface ScoringTask {
  rows: Uint32Array;
  /** Called once the device is known, since the precision is part of the set. */
  openSink: (set: ScoreSet, scorer: Scorer) => Promise<ScoreSink>;
  /** The rollout on screen. */
  focus?: () => RolloutId | undefined;
}

interface Run {
  dataset: Dataset;
  tally: Tally;
  signal: AbortSignal;
  nextQuestion: () => Turn | undefined;
  showProgress: () => void;
}

const maxCrashesInARow = 3;

/** An error is of the images that are there now, so that it is not passed over for the scores of others. */
function failure({ imageDigests }: Dataset, { seesImages }: Scorer, row: number, error: string): ScoreResult {
  return { error, imageDigest: seesImages ? imageDigests.of(row) : undefined };
}

/** Gives the cause if the scorer's process ended, and then records nothing. */
async function scoreQuestion(
  { dataset, tally, signal, showProgress }: Run,
  scorer: Scorer,
  { rows, urgent }: Turn,
): Promise<string | undefined> {
  const { seesImages } = scorer;
  const batch = await readBatch(dataset, rows, seesImages);
  if (typeof batch === 'string') {
    tally.record(
      rows,
      rows.map((row) => failure(dataset, scorer, row, batch)),
      urgent,
    );
    // Thousands of missing images in a row must not hold up the thread.
    await nextTurn();
  } else {
    const { imageDigest, ...inputs } = batch;
    try {
      const { outcomes, transparent } = await waitFor(scorer.score({ ...inputs, urgent }, signal), signal);
      if (transparent) tally.counts.transparent += rows.length;
      if (!seesImages && dataset.corpus.read(rows[0]).images.length > 0)
        tally.counts.unseenImages += rows.length;
      tally.record(
        rows,
        outcomes.map((outcome) => ({ ...outcome, imageDigest })),
        urgent,
      );
    } catch (error) {
      if (scorer.alive || signal.aborted) throw error;
      return messageOf(error);
    }
  }
  showProgress();
  return undefined;
}

/** Keeps several questions on their way. If the scorer ends, gives the rows that were. */
async function scoreUntilCrash(run: Run, scorer: Scorer): Promise<number[]> {
  const lost: number[] = [];
  let failed = false;
  const lane = async (): Promise<void> => {
    for (let turn; !failed && scorer.alive && (turn = run.nextQuestion());) {
      run.signal.throwIfAborted();
      if (await scoreQuestion(run, scorer, turn)) lost.push(...turn.rows);
    }
  };
  await Promise.all(Array.from({ length: scorer.lookahead }, lane)).finally(() => (failed = true));
  return lost;
}

async function scoreThroughCrashes(run: Run, getScorer: () => Promise<Scorer>): Promise<void> {
  let crashes = 0;
  for (;;) {
    const scorer = await getScorer();
    const lost = await scoreUntilCrash(run, scorer);
    if (scorer.alive) return;
    // One at a time, so that only the rollout which is too much for the device gets an error.
    for (const row of lost) {
      const error = await scoreQuestion(run, await getScorer(), { rows: [row], urgent: false });
      crashes = error ? crashes + 1 : 0;
      if (error) run.tally.record([row], [failure(run.dataset, scorer, row, error)]);
      if (crashes >= maxCrashesInARow)
        throw new UserError(`${error} It did so on ${crashes} rollouts in a row.`);
    }
  }
}

/** Scores that do not say which images they are of are made again, where the model reads any. */
async function rowsToScore(
  { imageDigests }: Dataset,
  rows: Uint32Array,
  sink: ScoreSink,
  { seesImages }: Scorer,
  job: Job,
): Promise<Uint32Array> {
  const unproven = (row: number): boolean => seesImages && sink.isScored(row) && !sink.hasDigest(row);
  await imageDigests.learn(Array.from(rows.filter(unproven)), job);
  return rows.filter((row) => !sink.isScored(row) || (imageDigests.of(row) !== undefined && unproven(row)));
}

/** Scores the rows that have no score for their images yet. What was done before a failure or a cancel is kept. */
export function scoreRows(
  dataset: Dataset,
  keeper: ScorerKeeper,
  task: ScoringTask,
  job: Job,
): Promise<ScoringReport> {
  return keeper.use(job, async (getScorer) => {
    const content = await dataset.content(job);
    const scorer = await getScorer();
    const [set, device] = [scoreSetOf(keeper.backend, scorer), scorer.device.name];
    await dataset.imageDigests.recheck(task.rows, job);
    const sink = await task.openSink(set, scorer);
    const rows = await rowsToScore(dataset, task.rows, sink, scorer, job);
    const stale = rows.filter((row) => sink.isStale(row)).length;
    const waiting = new WaitingRows(dataset, content, rows);
    const tally = new Tally(dataset.corpus, content, sink);
    const showProgress = (): void => {
      const done = tally.counts.scored + tally.counts.failed;
      const detail = `${formatCount(done)} of ${formatCount(rows.length)} · ${device}`;
      job.report({ stage: 'Scoring', done, total: rows.length, detail });
    };
    const nextQuestion = (): Turn | undefined => waiting.take(task.focus?.());
    const started = Date.now();
    setMaxListeners(0, job.signal);
    showProgress();
    await scoreThroughCrashes(
      { dataset, tally, signal: job.signal, nextQuestion, showProgress },
      getScorer,
    ).finally(() => {
      tally.save();
      return dataset.imageDigests.save();
    });
    const seconds = (Date.now() - started) / 1000;
    const earlier = task.rows.length - rows.length;
    return { set: sink.storedSet(), device, earlier, stale, ...tally.counts, seconds };
  });
}
