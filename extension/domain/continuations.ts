import { checkAnswer, type AnswerVerdict } from './answer-checking';

export interface Completion {
  text: string;
  /** It ran into a limit before the model ended it. */
  cutOff: boolean;
}

export interface Continuation {
  text: string;
  verdict: AnswerVerdict | 'cut-off';
  answer?: string;
}

/** k of N. Those that were cut off or gave no readable answer are in N and not in k. */
export interface Tally {
  correct: number;
  total: number;
  cutOff: number;
  unreadable: number;
}

export const emptyTally: Tally = { correct: 0, total: 0, cutOff: 0, unreadable: 0 };

export function addTallies(a: Tally, b: Tally): Tally {
  return {
    correct: a.correct + b.correct,
    total: a.total + b.total,
    cutOff: a.cutOff + b.cutOff,
    unreadable: a.unreadable + b.unreadable,
  };
}

export function tallyOf(continuations: readonly Continuation[]): Tally {
  const count = (wanted: Continuation['verdict']): number =>
    continuations.filter(({ verdict }) => verdict === wanted).length;
  return {
    correct: count('right'),
    total: continuations.length,
    cutOff: count('cut-off'),
    unreadable: count('unreadable'),
  };
}

/** The answer may stand in the steps themselves. One that was cut off is not read: "12" may have been "125". */
export function judgeContinuation(
  { question, answer }: { question: string; answer: string },
  soFar: string,
  { text, cutOff }: Completion,
): Continuation {
  return cutOff ? { text, verdict: 'cut-off' } : { text, ...checkAnswer(soFar + text, answer, question) };
}
