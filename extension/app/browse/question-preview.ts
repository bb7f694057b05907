import type { Corpus, CorpusFile } from '../../corpus/corpus';
import { questionKey } from '../../corpus/identity';
import type { Rollout } from '../../domain/rollout';
import type { Dataset } from '../dataset';

const sampledRows = 12;
const previewLength = 160;
const boilerplateByFile = (): Map<CorpusFile, Set<string>> => new Map();

function linesOf(text: string): string[] {
  const lines = text
    .slice(0, 20_000)
    .replace(/<image ?\d*>/g, '')
    .split('\n');
  return lines.map((line) => line.trim()).filter((line) => line !== '');
}

/** The lines that many different questions of a file share, as instructions and prompt templates are. */
function boilerplateOf(corpus: Corpus, file: CorpusFile): Set<string> {
  const rows = Array.from(
    { length: sampledRows },
    (_, at) => file.firstRow + Math.floor((at * file.rowCount) / sampledRows),
  );
  const questions = new Map(
    rows.map((row) => corpus.read(row)).map((rollout) => [questionKey(rollout), rollout.question]),
  );
  const counts = new Map<string, number>();
  for (const question of questions.values()) {
    for (const line of new Set(linesOf(question))) counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return new Set(
    [...counts].filter(([, count]) => count >= Math.max(3, questions.size / 4)).map(([line]) => line),
  );
}

/** What tells a rollout from its neighbours in the list: its question's own words, else its first step. */
export function questionPreview(dataset: Dataset, row: number, { question, steps }: Rollout): string {
  const { corpus } = dataset;
  const boilerplates = dataset.derived(boilerplateByFile);
  const file = corpus.fileOf(row);
  const boilerplate = boilerplates.get(file) ?? boilerplateOf(corpus, file);
  boilerplates.set(file, boilerplate);
  const own = linesOf(question).filter((line) => !boilerplate.has(line));
  return (own.length > 0 ? own : linesOf(steps[0].text))
    .join(' ')
    .replace(/^Question: */, '')
    .slice(0, previewLength);
}
