import type { Confusions } from './metrics';
import type { RankedSteps } from './ranked-steps';

export interface Tally {
  cells: Confusions;
  /** For each source, and then for all steps. NaN where a class is missing. */
  auc: number[];
}

/** A walk up the scores, on which each positive step wins against the negative steps passed so far. */
interface Walk {
  question: Uint32Array;
  /** 1 for a negative step, else 0. */
  negative: Float32Array;
  /** What a positive step wins for each negative one, and 0 for a negative step. */
  worth: Float32Array;
}

/** A tie is half a win, so a tied positive is visited twice: before the negatives of its score, and after. */
function walkOf({ score, positive, question }: RankedSteps, members: number[]): Walk {
  const [questions, worths]: number[][] = [[], []];
  const visit = (from: number, to: number, label: number, worth: number): void => {
    for (let at = from; at < to; at++) {
      if (positive[members[at]] !== label) continue;
      questions.push(question[members[at]]);
      worths.push(worth);
    }
  };
  for (let from = 0, to = 1; from < members.length; from = to++) {
    while (to < members.length && score[members[to]] === score[members[from]]) to++;
    const tied = to - from > 1;
    visit(from, to, 1, tied ? 0.5 : 1);
    visit(from, to, 0, 0);
    if (tied) visit(from, to, 1, 0.5);
  }
  return {
    question: Uint32Array.from(questions),
    negative: Float32Array.from(worths, (worth) => Number(worth === 0)),
    worth: Float32Array.from(worths),
  };
}

/**
 * The chance that a positive step outscores a negative one. It multiplies doubles and takes no branch: random
 * labels defeat branch prediction, and an integer product hides a branch, for its check against −0.
 */
function aucOf({ question, negative, worth }: Walk, timesDrawn: Uint32Array): number {
  let negatives = 0;
  let positives = 0;
  let wins = 0;
  for (let at = 0; at < question.length; at++) {
    const times = timesDrawn[question[at]];
    negatives += times * negative[at];
    positives += times * worth[at];
    wins += times * worth[at] * negatives;
  }
  return wins / positives / negatives;
}

function countOf(questions: Uint32Array, timesDrawn: Uint32Array): number {
  let count = 0;
  for (let at = 0; at < questions.length; at++) count += timesDrawn[questions[at]];
  return count;
}

/** Lays the steps out once for the bootstrap, which counts each as often as its question was drawn. */
export function tallier(steps: RankedSteps, cellOfStep: Uint32Array): (timesDrawn: Uint32Array) => Tally {
  const bySource = steps.sources.map((): number[] => []);
  const byCell = Array.from({ length: 4 * bySource.length }, (): number[] => []);
  cellOfStep.forEach((cell, at) => {
    bySource[steps.source[at]].push(at);
    byCell[cell].push(steps.question[at]);
  });
  const walks = [...bySource, [...cellOfStep.keys()]].map((members) => walkOf(steps, members));
  const cells = byCell.map((questions) => Uint32Array.from(questions));
  return (timesDrawn) => ({
    cells: new Float64Array(cells.map((questions) => countOf(questions, timesDrawn))),
    auc: walks.map((walk) => aucOf(walk, timesDrawn)),
  });
}
