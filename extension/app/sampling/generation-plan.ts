import { hash } from 'node:crypto';
import { messageOf, UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { checkOutput } from '../../platform/output';
import type { GenerationPlan, GenerationRequest, Troubles } from '../../protocol/calls/sampling';
import { Policy } from '../../sampler/policy';
import { noteTrouble } from './batch-run';
import { JobFiles } from './job-files';
import { findImages } from './prompt-images';
import { openQuestions, type QuestionFile } from './question-file';
import { pendingRollouts, remainingRequests, type Labelling } from './question-labelling';

export interface PreparedGeneration extends Labelling {
  questions: QuestionFile;
  plan: GenerationPlan;
  skippedKeys: Set<string>;
}

/** Checks the server and counts the work. Nothing is written. */
export async function prepareGeneration(request: GenerationRequest, job: Job): Promise<PreparedGeneration> {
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
    plan: { ...plan, policy: policy.traits.model },
  };
}
