import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { textOf } from '../formats/fields';
import { stripped, wordsIn } from '../formats/json-span';
import { JsonWriter } from '../formats/json-writer';
import type { RawScanner } from '../formats/raw-scanner';
import { portablePath, rolloutId } from './identity';
import { keyBytes, putKey } from './key-column';
import { QuestionReader } from './question-reader';
import { visitRows, type RowBatch } from './row-batch';
import type { BatchFindings } from './row-pass';
import { listWordings, wordingsOf, type WordingList } from './wordings';

// What the index cannot know without reading each row's text.

type Keys<Name extends string> = Record<Name, Uint8Array>;

export function identityColumns(rows: number): Keys<'ids' | 'questions'> {
  return { ids: new Uint8Array(rows * keyBytes), questions: new Uint8Array(rows * keyBytes) };
}

/** `wordings` hashes the question with its prompt. A policy is a checksum of the model's name, and 0 where the row names none. */
type WordingColumns = Keys<'questions' | 'wordings'> & { policies: Uint32Array };

export function wordingColumns(rows: number): WordingColumns {
  return {
    questions: new Uint8Array(rows * keyBytes),
    wordings: new Uint8Array(rows * keyBytes),
    policies: new Uint32Array(rows),
  };
}

export function wordColumns(rows: number): { words: Uint32Array } {
  return { words: new Uint32Array(rows) };
}

const framed = new JsonWriter();

/** The hash that `rolloutId` is cut from, for the scanner's line, without making strings of its steps. */
function scannedId(scanner: RawScanner, question: string): string {
  framed.length = 0;
  framed.counted(question);
  for (let step = 0; step < scanner.stepCount; step++) framed.counted(stripped(scanner.stepText(step)));
  return hash('sha256', framed.written);
}

/** The note lists the distinct image paths, one on each line, with a tab and the other spelling where there is one. */
export function identifyRows(batch: RowBatch): BatchFindings<Keys<'ids' | 'questions'>, string> {
  const columns = identityColumns(batch.rows.length);
  const paths = new Map<string, string>();
  const question = new QuestionReader(columns.questions, ({ images, alternativeImages }) =>
    images.map(portablePath).forEach((path, index) => {
      const other = alternativeImages?.[index];
      paths.set(path, other === undefined ? path : `${path}\t${other}`);
    }),
  );
  visitRows(batch, {
    scanned(at, scanner) {
      question.scanned(at, scanner);
      putKey(columns.ids, at, scannedId(scanner, question.key));
    },
    parsed(at, rollout) {
      question.parsed(at, rollout);
      putKey(columns.ids, at, rolloutId(rollout, question.key));
    },
  });
  return { columns, note: [...paths.values()].join('\n') };
}

/** The distinct wordings of a batch, each with the first of its rows. */
export type WordingNote = WordingList & { rows: Uint32Array };

export function readWordings(batch: RowBatch): BatchFindings<WordingColumns, WordingNote> {
  const columns = wordingColumns(batch.rows.length);
  const reader = new QuestionReader(columns.questions);
  const [wordings, rows, listed] = [[] as Buffer[], [] as number[], new Set<string>()];
  let last = { question: '', prompt: '', key: '' };
  const note = (at: number, sent: string | undefined): void => {
    const { question, images } = reader.asked;
    const prompt = sent ?? question;
    if (last.question !== reader.key || last.prompt !== prompt) {
      const key = hash('sha256', `${images.length > 0} ${question.length} ${question}${prompt}`);
      last = { question: reader.key, prompt, key };
      for (const wording of listed.has(key) ? [] : wordingsOf({ question, prompt, images })) {
        wordings.push(wording);
        rows.push(at);
      }
      listed.add(key);
    }
    putKey(columns.wordings, at, last.key);
  };
  let sent: { json: string; text?: string } = { json: '' };
  visitRows(batch, {
    scanned(at, scanner) {
      reader.scanned(at, scanner);
      const json = scanner.json('question');
      if (json !== sent.json) sent = { json, text: json === '' ? undefined : textOf(JSON.parse(json)) };
      note(at, sent.text);
      const policy = scanner.json('policy_model');
      if (policy !== '') columns.policies[at] = crc32(textOf(JSON.parse(policy)) ?? '');
    },
    parsed(at, rollout) {
      reader.parsed(at, rollout);
      note(at, rollout.prompt);
      columns.policies[at] = crc32(rollout.policyModel ?? '');
    },
  });
  return { columns, note: { ...listWordings(wordings), rows: Uint32Array.from(rows) } };
}

/** The words in each row's steps. */
export function countRowWords(batch: RowBatch): BatchFindings<{ words: Uint32Array }> {
  const { words } = wordColumns(batch.rows.length);
  visitRows(batch, {
    scanned(at, scanner) {
      for (let step = 0; step < scanner.stepCount; step++) words[at] += wordsIn(scanner.stepText(step));
    },
    parsed(at, { steps }) {
      for (const { text } of steps) words[at] += wordsIn(text);
    },
  });
  return { columns: { words } };
}
