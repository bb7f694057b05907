import { basename, resolve } from 'node:path';
import { fileLabel, findImportFiles } from '../../corpus/source-files';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { RolloutScores } from '../../domain/score-set';
import { plural } from '../../domain/wording';
import { digestOf } from '../../scorer/checkpoint/fingerprint';
import type { Dataset } from '../dataset';
import { matchPlainScores, placeOfRow, type MatchedScores } from './plain-matching';
import { holdsPredictions, matchPredictions } from './prediction-matching';
import {
  addResult,
  readScoreLines,
  visitScoreRecords,
  type ScoreSource,
  type SetResults,
} from './score-files';

/** `matched` is there for a file that names no set, and so got one of its own. */
export type ReadSet = SetResults & { matched?: Omit<MatchedScores, 'results'> & { origin: string } };

/** Goes by the first line. An empty file holds nothing. */
async function holdsPlainLines(source: ScoreSource, job: Job): Promise<boolean> {
  let plain = false;
  await visitScoreRecords(
    source,
    (record) => {
      plain = !('formatVersion' in record);
      return true;
    },
    job,
  );
  return plain;
}

export async function anyHoldsPlainLines(files: string[], job: Job): Promise<boolean> {
  for (const path of files.filter((each) => !holdsPredictions(each))) {
    for (const source of await findImportFiles([path], job))
      if (await holdsPlainLines(source, job)) return true;
  }
  return false;
}

function setOfFile(path: string, { results, ...counts }: MatchedScores): ReadSet {
  const read: ReadSet = {
    set: { key: digestOf(results), name: basename(path), kind: 'imported' },
    results: new Map(),
    matched: { ...counts, origin: resolve(path) },
  };
  for (const result of results) addResult(read, result);
  return read;
}

async function stepCountCheck(dataset: Dataset, job: Job): Promise<(result: RolloutScores) => void> {
  const { corpus } = dataset;
  const { ids } = await dataset.content(job);
  return ({ rollout, scores }) => {
    const row = ids.rowsOf(rollout).at(0);
    if (scores && row !== undefined && scores.length !== corpus.columns.steps[row])
      throw new UserError(
        `it has ${plural(scores.length, 'score')}, but its rollout, at ${placeOfRow(corpus, row)}, has ${plural(corpus.columns.steps[row], 'step')}`,
      );
  };
}

/** Reads files of any of the three formats, by set. Only our own can do without `dataset`. */
export async function readScoreFiles(
  files: string[],
  dataset: Dataset | undefined,
  job: Job,
  { skipUnmatched = false } = {},
): Promise<ReadSet[]> {
  const sets = new Map<string, ReadSet>();
  const add = (read: ReadSet): void => void sets.set(read.set.key, read);
  const needed = (cause: string): Dataset => {
    if (dataset) return dataset;
    throw new UserError(`${cause}. Add --data with the data set that was scored.`);
  };
  const check = dataset && (await stepCountCheck(dataset, job));
  for (const path of files) {
    if (holdsPredictions(path)) {
      const scored = needed(`${path} holds the BIS evaluator's predictions, which name no rollouts`);
      add(setOfFile(path, matchPredictions(path, scored)));
      continue;
    }
    for (const source of await findImportFiles([path], job)) {
      if (await holdsPlainLines(source, job)) {
        const scored = needed(
          `${fileLabel(source)} is not the output of \`prm-lens score\`, so its lines must be matched with rollouts`,
        );
        add(setOfFile(fileLabel(source), await matchPlainScores(source, scored, skipUnmatched, job)));
      } else await readScoreLines(source, sets, job, { check });
    }
  }
  if (sets.size === 0) throw new UserError(`There are no scores in ${files.join(', ')}.`);
  return [...sets.values()];
}
