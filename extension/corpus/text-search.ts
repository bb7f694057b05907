import { rolloutsOf, type RowBatch } from './row-batch';

/** Characters with few spellings in JSON: no writer escapes the first group, and the rest have no case. */
const predictable = /[a-z0-9 ]|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;

function spellings(character: string): string {
  if (character < '\x80') return character;
  const escaped = character.replace(
    /[^]/g,
    (unit) => `\\\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return `(?:${Buffer.from(character).toString('latin1')}|${escaped})`;
}

/** A pattern over a line's bytes that every line with the text matches, so that the others need no parsing. */
function bytePattern(text: string): string {
  const runs: string[][] = [[]];
  for (const character of text) {
    if (predictable.test(character)) runs[runs.length - 1].push(spellings(character));
    else runs.push([]);
  }
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest)).join('');
}

/** For each text, which rows hold it in their question, answer or steps, whatever its case. */
export function searchRows({ batch, texts }: { batch: RowBatch; texts: string[] }): Uint8Array[] {
  const needles = texts.map((text) => text.toLowerCase());
  const mayMatch = new RegExp(needles.map(bytePattern).join('|'), 'i');
  const found = needles.map(() => new Uint8Array(batch.rows.length));
  for (const [at, rollout] of rolloutsOf(batch, (line) => mayMatch.test(line.toString('latin1')))) {
    const haystack = [rollout.question, rollout.answer, ...rollout.steps.map((step) => step.text)]
      .join('\n')
      .toLowerCase();
    needles.forEach((needle, index) => (found[index][at] = Number(haystack.includes(needle))));
  }
  return found;
}
