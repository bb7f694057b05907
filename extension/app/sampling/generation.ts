import { hash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { checkOutput } from '../../platform/atomic-file';
import type {
  GenerationPlan,
  GenerationRequest,
  GenerationResult,
  Troubles,
} from '../../protocol/calls/sampling';
import { Policy } from '../../sampler/policy';
import { noteTrouble, progressDetail, runBatch } from './batch-run';
import { JobFiles } from './job-files';
import { lockOutput } from './output-lock';
import { outputRow } from './output-row';
import { findImages, loadImages } from './prompt-images';
import { openQuestions, type QuestionFile, type QuestionRow } from './question-file';
import { labelQuestion, pendingRollouts, remainingRequests, type Labelling } from './question-labelling';

interface Prepared extends Labelling {
  questions: QuestionFile;
  plan: GenerationPlan;
  skippedKeys: Set<string>;
}

async function prepare(request: GenerationRequest, job: Job): Promise<Prepared> {
  const { server, out } = request;
  const questions = await openQuestions(request.questions, request, job);
  for (const path of [out, `${out}.journal`]) checkOutput(path, { inputs: questions.inputs, force: true });
  job.report({ stage: 'Checking the server', done: 0, total: 0 });
  const policy = await Policy.connect(server, Math.max(request.continuations, request.solutions), job.signal);
  const files = new JobFiles(out, {
    model: policy.traits.model,
    temperature: server.temperature,
    'max-tokens': server.maxTokens,
    instruction: hash('sha256', server.instruction).slice(0, 8),
    continuations: request.continuations,
    'max-steps': request.maxSteps,
    'early-stop': request.earlyStop,
  });
  if (request.force) files.discard();
  else await files.load(job.signal);

  const labelling = { policy, files, options: request };
  const skipped: Troubles = { count: 0, first: [] };
  const skippedKeys = new Set<string>();
  const keys = new Set<string>();
  const plan = {
    questions: 0,
    given: 0,
    toWrite: 0,
    finished: files.finished.size,
    requests: 0,
    exact: true,
    skipped,
    missingImages: 0,
  };
  for await (const row of questions.rows((problem) => noteTrouble(skipped, problem))) {
    job.report({ stage: 'Reading the questions', done: 0, total: 0 });
    keys.add(row.key);
    const pending = pendingRollouts(row, labelling);
    try {
      if (pending.length > 0) await findImages(questions.images, row.question, row.file);
    } catch (error) {
      noteTrouble(skipped, `${row.place} is skipped. ${messageOf(error)}`);
      skippedKeys.add(row.key);
      if (row.question.images.length > 0) plan.missingImages++;
      continue;
    }
    const { requests, exact } = remainingRequests(row, labelling);
    plan.questions++;
    plan[row.question.steps ? 'given' : 'toWrite'] += pending.length;
    plan.requests += requests;
    plan.exact &&= exact;
  }
  if (plan.questions + plan.missingImages === 0)
    throw new UserError(
      `${request.questions} has no question to label. ${skipped.first[0] ?? 'It is empty.'}`,
    );
  files.checkStillAsked(keys);
  return {
    ...labelling,
    questions,
    skippedKeys,
    plan: { ...plan, policy: policy.traits.model, proven: policy.traits.proven },
  };
}

/** Checks the server and counts the work. Nothing is written. */
export async function planGeneration(request: GenerationRequest, job: Job): Promise<GenerationPlan> {
  return (await prepare(request, job)).plan;
}

/** Runs each write once all that are numbered before it have run. */
function inOrder(): (order: number, write: () => void) => void {
  const waiting = new Map<number, () => void>();
  let next = 0;
  return (order, write) => {
    waiting.set(order, write);
    for (let due; (due = waiting.get(next)); waiting.delete(next++)) due();
  };
}

async function run(prepared: Prepared, out: string, job: Job): Promise<GenerationResult> {
  const { policy, files, questions, plan } = prepared;
  const failed: Troubles = { count: 0, first: [] };
  const whenDue = inOrder();
  const progress = { stage: 'Sampling', done: 0, total: plan.given + plan.toWrite };
  const report = (): void => job.report({ ...progress, detail: progressDetail(policy) });
  const reporter = setInterval(report, 200);

  async function* pendingRows(): AsyncGenerator<QuestionRow> {
    for await (const row of questions.rows())
      if (!prepared.skippedKeys.has(row.key) && pendingRollouts(row, prepared).length > 0) yield row;
  }
  async function label(row: QuestionRow, order: number): Promise<void> {
    const rows: ReturnType<typeof outputRow>[] = [];
    try {
      const imageFiles = await findImages(questions.images, row.question, row.file);
      await labelQuestion(row, await loadImages(imageFiles), order, prepared, {
        onProgress: (share) => (progress.done += share),
        onLabelled: (rollout, index) => (rows[index] = outputRow(row, rollout, imageFiles, out, prepared)),
      });
    } finally {
      whenDue(order, () => files.write(rows.filter(Boolean)));
    }
  }

  files.begin();
  await runBatch(policy, pendingRows(), label, ({ place }, cause) =>
    noteTrouble(failed, `${place}: ${cause}`),
  ).finally(() => {
    clearInterval(reporter);
    files.end();
  });
  const written = files.finished.size - plan.finished;
  return { out, written, totals: files.totals, usage: policy.usage, failed, skipped: plan.skipped };
}

/** Makes MC labels, going on from wherever an earlier job on the same output stopped. */
export async function generateLabels(
  request: GenerationRequest,
  job: Job,
  onPlan?: (plan: GenerationPlan) => void,
): Promise<GenerationResult> {
  mkdirSync(dirname(request.out), { recursive: true });
  const release = lockOutput(request.out);
  try {
    const prepared = await prepare(request, job);
    if (prepared.plan.questions === 0)
      throw new UserError(
        `${prepared.plan.skipped.first[0]} No question is left. Name the folder that holds the images.`,
      );
    onPlan?.(prepared.plan);
    return await run(prepared, request.out, job).catch((error: unknown) => {
      throw error instanceof UserError
        ? new UserError(`${error.message} What was sampled is kept: run the same job again to go on.`)
        : error;
    });
  } finally {
    release();
  }
}
