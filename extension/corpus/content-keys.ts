import type { Rollout } from '../domain/rollout';
import { imagesOf } from '../formats/fields';
import type { JsonRecord } from '../formats/format';
import { stringOf, wordsIn } from '../formats/json-span';
import { questionOf } from '../formats/raw';
import { portablePath, questionKey, rolloutId, wordingKey } from './identity';
import { keyBytes } from './key-column';
import { visitRows, type RowBatch } from './row-batch';

/** What the index cannot know without reading each row's text. */
export interface ContentKeys {
  ids: Uint8Array;
  questions: Uint8Array;
  wordings: Uint8Array;
  /** The distinct image paths, one on each line, with a tab and the row's other spelling where it has one. */
  images: string;
}

type Asked = Pick<Rollout, 'question' | 'images' | 'alternativeImages'>;

export function describeRows(batch: RowBatch): ContentKeys {
  const [ids, questions, wordings] = Array.from({ length: 3 }, () =>
    Buffer.alloc(batch.rows.length * keyBytes),
  );
  const images = new Map<string, string>();
  // Siblings usually stand together, so their question is read and normalised once.
  let asked: Asked = { question: '', images: [] };
  let keys = { question: '', wording: '' };
  let askedJson = '';

  function ask(next: Asked): void {
    asked = next;
    const question = questionKey(next);
    if (question !== keys.question) keys = { question, wording: wordingKey(next.question) };
    next.images.map(portablePath).forEach((path, index) => {
      const other = next.alternativeImages?.[index];
      images.set(path, other === undefined ? path : `${path}\t${other}`);
    });
  }
  function add(at: number, steps: Rollout['steps']): void {
    ids.write(
      rolloutId({ question: asked.question, images: asked.images, steps }, keys.question),
      at * keyBytes,
      'hex',
    );
    questions.write(keys.question, at * keyBytes, 'hex');
    wordings.write(keys.wording, at * keyBytes, 'hex');
  }
  visitRows(batch, {
    scanned(at, scanner) {
      const json = scanner.questionJson();
      if (json !== askedJson) {
        const record = JSON.parse(json) as JsonRecord;
        ask({ ...questionOf(record), ...imagesOf(record) });
      }
      askedJson = json;
      const steps = [];
      for (let step = 0; step < scanner.stepCount; step++)
        steps.push({ text: stringOf(scanner.stepText(step)) });
      add(at, steps);
    },
    parsed(at, rollout) {
      askedJson = '';
      ask(rollout);
      add(at, rollout.steps);
    },
  });
  return { ids, questions, wordings, images: [...images.values()].join('\n') };
}

/** The words in each row's steps. */
export function countRowWords(batch: RowBatch): Uint32Array {
  const words = new Uint32Array(batch.rows.length);
  visitRows(batch, {
    scanned(at, scanner) {
      for (let step = 0; step < scanner.stepCount; step++) words[at] += wordsIn(scanner.stepText(step));
    },
    parsed(at, { steps }) {
      for (const { text } of steps) words[at] += wordsIn(text);
    },
  });
  return words;
}
