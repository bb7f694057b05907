import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { Dataset } from '../dataset';
import type { ScoreOverride } from '../select/score-override';
import { remeasuredColumns } from './remeasurements';

/** The policy models that have re-measured steps of this data set. */
export async function remeasuredPolicies(dataset: Dataset, job: Job): Promise<string[]> {
  return [...(await remeasuredColumns(dataset, job)).keys()].sort();
}

/** One policy model's new k/N. It is never pooled with the file's counts, whose model is unknown, or another's. */
export async function remeasuredScores(
  dataset: Dataset,
  job: Job,
  chosen?: string,
): Promise<ScoreOverride & { policy?: string }> {
  const policies = await remeasuredPolicies(dataset, job);
  const names = policies.map((name) => `"${name}"`).join(', ');
  if (chosen === undefined && policies.length > 1)
    throw new UserError(
      `Several models have re-measured this data set, and their counts are never merged. Name one: ${names}.`,
    );
  if (chosen !== undefined && !policies.includes(chosen))
    throw new UserError(
      `"${chosen}" has re-measured no step of this data set.${names && ` These have: ${names}.`}`,
    );
  const policy = chosen ?? policies.at(0);
  const measured = [...((await remeasuredColumns(dataset, job)).get(policy ?? '') ?? [])].sort(
    ([a], [b]) => a - b,
  );
  return {
    policy,
    steps: measured.map(([step]) => step),
    scores: measured.map(([, { correct, total }]) => correct / total),
  };
}
