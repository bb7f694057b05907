import { countWords } from '../domain/python-text';
import { portablePath, questionKey, rolloutId, wordingKey } from './identity';
import { keyBytes } from './key-column';
import { rolloutsOf, type RowBatch } from './row-batch';

/** What the index cannot know without parsing each row in full. */
export interface ContentKeys {
  ids: Uint8Array;
  questions: Uint8Array;
  wordings: Uint8Array;
  words: Uint32Array;
  /** The distinct image paths, one on each line. */
  imagePaths: string;
}

export function describeRows(batch: RowBatch): ContentKeys {
  const [ids, questions, wordings] = Array.from({ length: 3 }, () =>
    Buffer.alloc(batch.rows.length * keyBytes),
  );
  const words = new Uint32Array(batch.rows.length);
  const imagePaths = new Set<string>();
  let previous = { question: '', wording: '' };
  for (const [at, rollout] of rolloutsOf(batch)) {
    const question = questionKey(rollout);
    // Siblings usually stand together, and normalising a long question is the costly part.
    if (question !== previous.question) previous = { question, wording: wordingKey(rollout.question) };
    ids.write(rolloutId(rollout, question), at * keyBytes, 'hex');
    questions.write(question, at * keyBytes, 'hex');
    wordings.write(previous.wording, at * keyBytes, 'hex');
    for (const step of rollout.steps) words[at] += countWords(step.text);
    for (const path of rollout.images) imagePaths.add(portablePath(path));
  }
  return { ids, questions, wordings, words, imagePaths: [...imagePaths].join('\n') };
}
