import { emptyTally, judgeContinuation, tallyOf, type Tally } from '../../domain/continuations';
import { UserError } from '../../domain/errors';
import type { GenerationOptions } from '../../domain/sampling-options';
import { capSteps, splitSteps, stepSeparator } from '../../domain/step-splitting';
import { allEnded, type Policy } from '../../sampler/policy';
import { promptText, userTurn, type PromptImage } from '../../sampler/prompt';
import type { JobFiles } from './job-files';
import type { QuestionRow } from './question-file';

export interface Labelling {
  policy: Policy;
  files: JobFiles;
  options: GenerationOptions;
}

export interface LabelledRollout {
  key: string;
  steps: string[];
  tallies: Tally[];
  cutOff: boolean;
}

interface Listener {
  /** Gets a share of one rollout. */
  onProgress: (share: number) => void;
  onLabelled: (rollout: LabelledRollout, index: number) => void;
}

/** The keys of the question's rollouts that the output lacks. */
export function pendingRollouts({ key, question }: QuestionRow, { files, options }: Labelling): string[] {
  return Array.from({ length: question.steps ? 1 : options.solutions }, (_, at) => `${key}/${at}`).filter(
    (rollout) => !files.finished.has(rollout),
  );
}

/** Absent until the policy has written the solution. */
function stepsOf(
  { question }: QuestionRow,
  rollout: string,
  { files, options }: Labelling,
): string[] | undefined {
  const { solution } = files.progressOf(rollout);
  return question.steps ?? (solution && capSteps(splitSteps(solution.text), options.maxSteps));
}

function tallyAt(rollout: string, step: number, { files }: Labelling): Tally {
  return files.progressOf(rollout).tallies[step] ?? emptyTally;
}

/** It is an upper bound where solutions are still to be written, or may stop early. */
export function remainingRequests(
  row: QuestionRow,
  labelling: Labelling,
): { requests: number; exact: boolean } {
  const { policy, options } = labelling;
  let [requests, unwritten] = [0, 0];
  for (const rollout of pendingRollouts(row, labelling)) {
    const steps = stepsOf(row, rollout, labelling);
    if (!steps) unwritten++;
    for (let step = 0; step < (steps?.length ?? options.maxSteps); step++)
      requests += policy.requestsFor(options.continuations - tallyAt(rollout, step, labelling).total);
  }
  return { requests: requests + policy.requestsFor(unwritten), exact: unwritten === 0 && !options.earlyStop };
}

/** Every answer goes into the journal as it arrives. A rollout is handed over only with all its counts. */
export async function labelQuestion(
  row: QuestionRow,
  images: PromptImage[],
  order: number,
  labelling: Labelling,
  { onProgress, onLabelled }: Listener,
): Promise<void> {
  const { policy, files, options } = labelling;
  const user = userTurn(promptText(row.question, policy.options.instruction), images);
  const pending = pendingRollouts(row, labelling);

  async function writeSolutions(): Promise<void> {
    const unwritten = pending.filter((rollout) => !stepsOf(row, rollout, labelling));
    await policy.sample({ user, count: unwritten.length, order }, (completions) => {
      const solutions = completions.filter(({ text }) => text.trim() !== '');
      files.record(
        unwritten.splice(0, solutions.length).map((rollout, at) => ({ rollout, ...solutions[at] })),
      );
    });
  }

  async function measure(rollout: string, steps: string[], step: number): Promise<void> {
    const soFar = steps.slice(0, step + 1).join(stepSeparator);
    const count = options.continuations - tallyAt(rollout, step, labelling).total;
    await policy.sample({ user, soFar, count, order }, (completions) => {
      const tally = tallyOf(
        completions.map((completion) => judgeContinuation(row.question, soFar, completion)),
      );
      files.record([{ rollout, step, ...tally }]);
    });
    onProgress(1 / steps.length);
  }

  async function label(rollout: string, index: number): Promise<void> {
    const steps = stepsOf(row, rollout, labelling);
    if (!steps)
      throw new UserError(
        'The model wrote an empty solution. A server that sets its reasoning apart does that.',
      );
    // The first step goes alone, and leaves the question and its images in the server's cache for the others.
    await measure(rollout, steps, 0);
    if (options.earlyStop) {
      let step = 1;
      for (; step < steps.length && tallyAt(rollout, step - 1, labelling).correct > 0; step++)
        await measure(rollout, steps, step);
      onProgress(1 - step / steps.length);
    } else await allEnded(steps.slice(1).map((_, at) => measure(rollout, steps, at + 1)));
    const tallies = steps.map((_, step) => tallyAt(rollout, step, labelling));
    onLabelled(
      { key: rollout, steps, tallies, cutOff: files.progressOf(rollout).solution?.cutOff ?? false },
      index,
    );
  }

  await writeSolutions();
  await allEnded(pending.map(label));
}
