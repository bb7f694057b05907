import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { lockFile } from '../../platform/file-lock';
import type {
  GenerationPlan,
  GenerationRequest,
  GenerationResult,
  Troubles,
} from '../../protocol/calls/sampling';
import { noteTrouble, progressDetail, runBatch } from './batch-run';
import { prepareGeneration, type PreparedGeneration } from './generation-plan';
import { outputRow } from './output-row';
import { findImages, loadImages } from './prompt-images';
import type { QuestionRow } from './question-file';
import { labelQuestion, pendingRollouts } from './question-labelling';

/** Runs each write once all that are numbered before it have run. */
function inOrder(): (order: number, write: () => void) => void {
  const waiting = new Map<number, () => void>();
  let next = 0;
  return (order, write) => {
    waiting.set(order, write);
    for (let due; (due = waiting.get(next)); waiting.delete(next++)) due();
  };
}

async function run(prepared: PreparedGeneration, out: string, job: Job): Promise<GenerationResult> {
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
  const lock = lockFile(request.out);
  try {
    const prepared = await prepareGeneration(request, job);
    if (prepared.plan.questions === 0)
      throw new UserError(
        `${prepared.plan.skipped.first[0]} No question is left. Name the folder that holds the images.`,
      );
    onPlan?.(prepared.plan);
    return await run(prepared, request.out, job).catch((error: unknown) => {
      throw error instanceof UserError
        ? new UserError(
            `${error.message} What was sampled is kept: run the same job again to go on.`,
            error.code,
          )
        : error;
    });
  } finally {
    lock.release();
  }
}
