import { hash } from 'node:crypto';
import type { Rollout, RolloutId } from '../domain/rollout';
import { imagesOf } from '../formats/fields';
import type { JsonRecord } from '../formats/format';
import { stripped, wordsIn } from '../formats/json-span';
import { JsonWriter } from '../formats/json-writer';
import { questionOf } from '../formats/raw';
import type { RawScanner } from '../formats/raw-scanner';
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

const framed = new JsonWriter();

/** `rolloutId` of the scanner's line, without making strings of its steps. */
function scannedId(scanner: RawScanner, question: string): RolloutId {
  framed.length = 0;
  framed.syntax(`${question.length}:`);
  framed.syntax(question);
  for (let step = 0; step < scanner.stepCount; step++) framed.counted(stripped(scanner.stepText(step)));
  return hash('sha256', framed.written).slice(0, 2 * keyBytes);
}

/** Without `withIds`, which are most of the work, `ids` is empty. */
export function describeRows(batch: RowBatch, withIds = true): ContentKeys {
  const [ids, questions, wordings] = [withIds, true, true].map((wanted) =>
    Buffer.alloc(wanted ? batch.rows.length * keyBytes : 0),
  );
  const images = new Map<string, string>();
  // Siblings usually stand together, so their question is read and normalised once.
  const keys = { question: '', questionBytes: Buffer.alloc(keyBytes), wordingBytes: Buffer.alloc(keyBytes) };
  let askedJson = '';

  function ask(next: Asked): void {
    const question = questionKey(next);
    if (question === keys.question) return;
    keys.question = question;
    keys.questionBytes.write(question, 'hex');
    keys.wordingBytes.write(wordingKey(next.question), 'hex');
    next.images.map(portablePath).forEach((path, index) => {
      const other = next.alternativeImages?.[index];
      images.set(path, other === undefined ? path : `${path}\t${other}`);
    });
  }
  function add(at: number, id: RolloutId | false): void {
    if (id) ids.write(id, at * keyBytes, 'hex');
    questions.set(keys.questionBytes, at * keyBytes);
    wordings.set(keys.wordingBytes, at * keyBytes);
  }
  visitRows(batch, {
    scanned(at, scanner) {
      const json = scanner.questionJson();
      if (json !== askedJson) {
        const record = JSON.parse(json) as JsonRecord;
        ask({ question: questionOf(record).question, ...imagesOf(record) });
      }
      askedJson = json;
      add(at, withIds && scannedId(scanner, keys.question));
    },
    parsed(at, rollout) {
      askedJson = '';
      ask(rollout);
      add(at, withIds && rolloutId(rollout, keys.question));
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
