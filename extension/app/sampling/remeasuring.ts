import { rolloutId } from '../../corpus/identity';
import { placeIn } from '../../corpus/source-files';
import { addTallies, emptyTally, judgeContinuation, tallyOf, type Tally } from '../../domain/continuations';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { nextRound, roundSize, sideOfThreshold, type StoppingRule } from '../../domain/remeasuring';
import { policyName } from '../../domain/sampling-options';
import { stepSeparator } from '../../domain/step-splitting';
import type { RemeasurePlan, RemeasureRequest, RemeasureResult } from '../../protocol/calls/sampling';
import { allEnded, Policy } from '../../sampler/policy';
import { promptText, userTurn } from '../../sampler/prompt';
import type { RemeasurementBook } from '../../store/remeasurement-book';
import { findRow } from '../browse/rollout-view';
import type { Dataset } from '../dataset';
import { evaluateFilter } from '../filter/evaluate';
import { noteTrouble, progressDetail, runBatch } from './batch-run';
import { findImages, loadImages } from './prompt-images';
import { remeasuredColumns, remeasurementBook } from './remeasurements';

/** Each write waits for the disk, so answers are saved together this often. */
const saveMilliseconds = 200;

interface Target {
  row: number;
  steps: number[];
}

interface Prepared {
  policy: Policy;
  targets: Target[];
  plan: RemeasurePlan;
  /** The counts from before this job. */
  earlier: (row: number, step: number) => Tally;
  /** How many continuations a step with these counts gets next. */
  next: (tally: Tally, earlier: Tally) => number;
}

/** A filter about steps gives the steps that match, and any other all steps of its rollouts. */
async function targetsOf(dataset: Dataset, { target }: RemeasureRequest, job: Job): Promise<Target[]> {
  const { columns, stepStart } = dataset.corpus;
  if ('id' in target) {
    const row = await findRow(dataset, target, job);
    if (row === undefined || target.step >= columns.steps[row])
      throw new UserError('That step is no longer in this data set.');
    return [{ row, steps: [target.step] }];
  }
  const matches = await evaluateFilter(dataset, target.filter, job);
  if (matches.rows.length === 0) throw new UserError(`No step matches "${target.filter}".`);
  const { ids } = await dataset.content(job);
  // Copies of a rollout share their counts, so one is sampled for all.
  const seen = new Set<string>();
  return Array.from(matches.rows, (row) => {
    const alone = ids.rowsOf(ids.at(row)).length === 1;
    const steps = Array.from({ length: columns.steps[row] }, (_, step) => step).filter((step) => {
      if (matches.steps?.[stepStart[row] + step] === 0) return false;
      if (alone) return true;
      const key = `${ids.at(row)} ${step} ${dataset.corpus.read(row).answer}`;
      return !seen.has(key) && seen.add(key);
    });
    return { row, steps };
  }).filter(({ steps }) => steps.length > 0);
}

async function prepare(dataset: Dataset, request: RemeasureRequest, job: Job): Promise<Prepared> {
  const targets = await targetsOf(dataset, request, job);
  job.report({ stage: 'Checking the server', done: 0, total: 0 });
  const policy = await Policy.connect(request.server, Math.min(roundSize, request.continuations), job.signal);
  const name = policyName({ ...request.server, model: policy.traits.model });
  // A copy, since the stored counts move on while the job runs.
  const stored = new Map((await remeasuredColumns(dataset, job)).get(name));
  const earlier: Prepared['earlier'] = (row, step) =>
    stored.get(dataset.corpus.stepStart[row] + step) ?? emptyTally;
  // Asking for one step means "more", however settled it is. A filter fills up to the limit, and so resumes.
  const limit = (before: Tally): number =>
    request.continuations + ('id' in request.target ? before.total : 0);
  const next: Prepared['next'] = (tally, before) =>
    'id' in request.target && tally.total === before.total
      ? Math.min(roundSize, request.continuations)
      : nextRound(tally, { threshold: request.threshold, continuations: limit(before) });

  const plan = { policy: name, steps: 0, settled: 0, requests: 0, proven: policy.traits.proven };
  for (const { row, steps } of targets) {
    for (const before of steps.map((step) => earlier(row, step))) {
      const open = next(before, before) > 0;
      plan[open ? 'steps' : 'settled']++;
      for (let left = limit(before) - before.total; open && left > 0; left -= roundSize)
        plan.requests += policy.requestsFor(Math.min(roundSize, left));
    }
  }
  return { policy, targets, plan, earlier, next };
}

/** Checks the server and counts the work. Nothing is stored. */
export async function planRemeasuring(
  dataset: Dataset,
  request: RemeasureRequest,
  job: Job,
): Promise<RemeasurePlan> {
  return (await prepare(dataset, request, job)).plan;
}

/** Samples more continuations of steps, and keeps them in the project under the policy model's name. */
export async function remeasure(
  dataset: Dataset,
  request: RemeasureRequest,
  job: Job,
  onPlan?: (plan: RemeasurePlan) => void,
): Promise<RemeasureResult> {
  const { corpus, workbench } = dataset;
  const book = remeasurementBook(workbench);
  // A project that cannot be written must fail before anything is sampled.
  book.add([]);
  const { policy, targets, plan, earlier, next } = await prepare(dataset, request, job);
  onPlan?.(plan);
  const rule: StoppingRule = request;
  const sides = { above: 0, below: 0, open: 0 };
  const failed = { count: 0, first: [] };
  const unsaved: Parameters<RemeasurementBook['add']>[0] = [];
  let [sampled, done] = [emptyTally, 0];

  async function measureRow({ row, steps }: Target, order: number): Promise<void> {
    const isOpen = (step: number): boolean => next(earlier(row, step), earlier(row, step)) > 0;
    for (const step of steps) if (!isOpen(step)) sides[sideOfThreshold(earlier(row, step), rule)]++;
    const [first, ...others] = steps.filter(isOpen);
    if (first === undefined) return;
    const rollout = corpus.read(row);
    const { question, answer } = rollout;
    if (!answer?.trim()) throw new UserError('It has no reference answer to check continuations against.');
    const images = await loadImages(await findImages(dataset.images, rollout, corpus.fileOf(row)));
    const user = userTurn(promptText(rollout, request.server.instruction), images);

    async function measure(step: number): Promise<void> {
      const key = { rollout: rolloutId(rollout), step, policy: plan.policy, reference: answer as string };
      const soFar = rollout.steps
        .slice(0, step + 1)
        .map(({ text }) => text)
        .join(stepSeparator);
      let tally = earlier(row, step);
      for (let count; (count = next(tally, earlier(row, step))) > 0;) {
        await policy.sample({ user, soFar, count, order }, (completions) => {
          const continuations = completions.map((each) =>
            judgeContinuation({ question, answer: key.reference }, soFar, each),
          );
          unsaved.push({ key, continuations });
          [tally, sampled] = [tally, sampled].map((sum) => addTallies(sum, tallyOf(continuations)));
        });
      }
      sides[sideOfThreshold(tally, rule)]++;
      done++;
    }
    // The first step leaves the question and its images in the server's cache for the others.
    await measure(first);
    await allEnded(others.map(measure));
  }

  function save(): void {
    job.report({ stage: 'Sampling', done, total: plan.steps, detail: progressDetail(policy) });
    if (unsaved.length === 0) return;
    book.add(unsaved);
    unsaved.length = 0;
    for (const topic of ['remeasurements', 'hints']) workbench.notify(topic);
  }
  const saver = setInterval(() => {
    try {
      save();
    } catch (error) {
      policy.stop(error);
    }
  }, saveMilliseconds);
  try {
    await runBatch(policy, targets, measureRow, ({ row }, cause) =>
      noteTrouble(failed, `${placeIn(corpus.fileOf(row), corpus.columns.line[row])}: ${cause}`),
    );
  } finally {
    clearInterval(saver);
    save();
  }
  return { policy: plan.policy, threshold: rule.threshold, ...sides, sampled, usage: policy.usage, failed };
}
