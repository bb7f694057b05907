import { readFileSync, statSync } from 'node:fs';
import { readHead } from '../../corpus/containers/packing';
import { rolloutId } from '../../corpus/identity';
import { UserError } from '../../domain/errors';
import { tidyQuestion } from '../../domain/tidy-question';
import { plural } from '../../domain/wording';
import { parseBisPredictions } from '../../formats/bis-predictions';
import type { Dataset } from '../dataset';
import { placeOfRow, type MatchedScores } from './plain-matching';

/** The evaluator writes a JSON list. A list of the other formats' lines has other fields. */
export function holdsPredictions(path: string): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const head = readHead(path);
  if (!head.trimStart().startsWith('[')) return false;
  return /"prm_scores"\s*:/.test(head) || !/"(formatVersion|rollout|scores)"\s*:/.test(head);
}

/** The predictions name no rollout, so they are matched by order, and any sign of another order refuses the file. */
export function matchPredictions(path: string, { corpus }: Dataset): MatchedScores {
  const predictions = parseBisPredictions(readFileSync(path, 'utf8'), path);
  const refuse = (cause: string): never => {
    throw new UserError(
      `${path} was not made from this data set, or not in its order: ${cause}. Nothing was imported.`,
    );
  };
  if (predictions.length !== corpus.rowCount) {
    refuse(`it has ${plural(predictions.length, 'prediction')} for ${plural(corpus.rowCount, 'rollout')}`);
  }
  const results = predictions.map((prediction, row) => {
    const rollout = corpus.read(row);
    const place = placeOfRow(corpus, row);
    const { labels, question, scores, error } = prediction;
    if (tidyQuestion(question) !== tidyQuestion(rollout.question))
      refuse(`entry ${row + 1} has another question than ${place}`);
    if (labels.length !== rollout.steps.length) {
      refuse(
        `entry ${row + 1} has ${plural(labels.length, 'step')}, and ${place} has ${rollout.steps.length}`,
      );
    }
    return { rollout: rolloutId(rollout), ...(scores ? { scores } : { error }) };
  });
  return { results, matchedBy: 'order', skipped: 0, copies: 0 };
}
