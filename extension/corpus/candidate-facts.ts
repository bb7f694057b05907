import { answerKey, checkAnswer } from '../domain/answer-checking';
import { finalAnswer } from '../domain/final-answer';
import type { Rollout } from '../domain/rollout';
import { stepSeparator } from '../domain/step-splitting';
import { rolloutsOf, type RowBatch } from './row-batch';

export interface Judgement {
  answer?: string;
  /** Absent where the file gives neither a verdict nor a reference answer. */
  right?: boolean;
}

/** The file's own verdict stands. Without one, the answer checker gives it. */
export function judgeCandidate({
  response,
  steps,
  answer: reference,
  outcome,
  question,
}: Rollout): Judgement {
  const solution = response ?? steps.map(({ text }) => text).join(stepSeparator);
  if (outcome !== undefined || !reference?.trim()) return { answer: finalAnswer(solution), right: outcome };
  const { answer, verdict } = checkAnswer(solution, reference, question);
  return { answer, right: verdict === 'right' };
}

export const candidateFlags = { judged: 1, right: 2, judgedByFile: 4 } as const;

/** What Best-of-N needs of each row, beyond the index. */
export interface CandidateFacts {
  flags: Uint8Array;
  votes: (string | undefined)[];
  /** For each step, and NaN where the file gives none. */
  fileScores: Float64Array;
}

export function describeCandidates(batch: RowBatch): CandidateFacts {
  const flags = new Uint8Array(batch.rows.length);
  const votes: CandidateFacts['votes'] = [];
  const fileScores: number[] = [];
  for (const [at, rollout] of rolloutsOf(batch)) {
    const { answer, right } = judgeCandidate(rollout);
    if (right !== undefined) flags[at] |= candidateFlags.judged;
    if (right) flags[at] |= candidateFlags.right;
    if (rollout.outcome !== undefined) flags[at] |= candidateFlags.judgedByFile;
    votes[at] = answer === undefined ? undefined : answerKey(answer);
    for (const { fileScore } of rollout.steps) fileScores.push(fileScore ?? NaN);
  }
  return { flags, votes, fileScores: Float64Array.from(fileScores) };
}
