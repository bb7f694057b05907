import { UserError } from '../domain/errors';
import type { ScoreOutcome } from '../domain/score-set';
import { unquoted } from './fields';
import type { JsonRecord } from './format';
import { ownIdOf, type OwnId } from './own-id';

/** A line of `{"scores": […]}`, as anyone's own code may write it. */
export interface PlainScores {
  /** Absent where only its place in the file names the rollout. */
  id?: OwnId & { field: string };
  /** The length of its list, even where that holds something other than scores. */
  steps?: number;
  outcome: ScoreOutcome;
}

/** The first that a line has names its rollout. `rollout` holds our id, and the others are public data sets' own. */
const idFields = ['rollout', 'id', 'uid', 'uuid', 'unique_id', 'idx'];

function idOf(record: JsonRecord, line: Buffer): PlainScores['id'] {
  // Other tools use "rollout" for a solution's text, or for its number within a question.
  const field = idFields.find((name) =>
    name === 'rollout' ? /^[0-9a-f]{32}$/.test(String(record.rollout)) : (record[name] ?? '') !== '',
  );
  if (field === undefined) return undefined;
  const id = ownIdOf(record, field, line);
  if (!id) throw new UserError(`its "${field}" is neither text nor a number`);
  return { ...id, field };
}

function scoreOf(written: unknown, step: number): number | null {
  const score = unquoted(written);
  // A NaN arrives as null.
  if (score === null) return null;
  if (typeof score !== 'number')
    throw new UserError(
      `its score for step ${step + 1} is ${JSON.stringify(written).slice(0, 40)}, and not a number`,
    );
  if (score >= 0 && score <= 1) return score;
  throw new UserError(
    `its score for step ${step + 1} is ${score}. A score is a probability from 0 to 1: convert logits or percentages first`,
  );
}

/** Throws a UserError that completes "The line cannot be used, because …". */
export function plainScoresIn(record: JsonRecord, line: Buffer): PlainScores {
  const { scores: list, error } = record;
  const id = idOf(record, line);
  const cause = typeof error === 'string' && error !== '' ? error : undefined;
  const empty = list === undefined || (Array.isArray(list) && list.length === 0);
  if (list === null || (cause && empty))
    return { id, outcome: { error: cause ?? 'The file has no scores for it.' } };
  if (list === undefined)
    throw new UserError(
      `it has no "scores"; its fields are ${Object.keys(record).slice(0, 20).join(', ') || 'none'}`,
    );
  if (!Array.isArray(list)) throw new UserError('its "scores" is not a list with a number for each step');
  const scores = list.map(scoreOf);
  const outcome = scores.every((score) => score !== null)
    ? { scores }
    : { error: 'The file has a score that is not a number.' };
  return { id, steps: scores.length, outcome };
}

/** Fields such as `sample_id` and `question`, which say whether a line without an id is at its rollout's place. */
export function namingFieldsIn(record: JsonRecord, line: Buffer): Partial<Record<string, string>> {
  const fields = Object.keys(record).filter((name) => /^(\w*(id|idx|index)|question|problem)$/i.test(name));
  return Object.fromEntries(fields.map((field) => [field, ownIdOf(record, field, line)?.text]));
}
