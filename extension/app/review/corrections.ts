import { basename } from 'node:path';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { describeDetached } from '../../domain/label-wording';
import {
  authorityOf,
  correct,
  effects,
  type CorrectionRule,
  type CorrectionsPreview,
  type Effect,
} from '../../domain/review/corrections';
import { checkOutput, writeOutput } from '../../platform/output';
import type { Dataset } from '../dataset';
import { countDetached } from '../labels/detached';
import type { ScoreOverride } from '../select/score-override';
import type { Workbench } from '../workbench';
import { projectVerdicts, type StepVerdict } from './verdicts';

type Correction = StepVerdict & ReturnType<typeof correct>;

const patchVersion = 1;

export function correctionRuleOf({ settings }: Workbench): CorrectionRule {
  return { neutral: settings.correctNeutral, annotators: settings.correctBy };
}

async function findCorrections(
  dataset: Dataset,
  rule: CorrectionRule,
  job: Job,
): Promise<{ corrections: Correction[]; preview: CorrectionsPreview }> {
  const { score } = dataset.corpus.columns;
  const verdicts = await projectVerdicts(dataset, authorityOf(rule.annotators), job);
  const corrections = verdicts.map((verdict) => ({
    ...verdict,
    ...correct(score[verdict.index], verdict.label, rule),
  }));
  const preview = {
    rule,
    steps: byEffect(corrections, (steps) => steps.length),
    rollouts: new Set(changesOf(corrections).map(({ row }) => row)).size,
    detached: await countDetached(dataset, job),
  };
  return { corrections, preview };
}

function changesOf(corrections: Correction[]): (Correction & { score: number })[] {
  return corrections.filter((each): each is Correction & { score: number } => each.score !== undefined);
}

function byEffect<Value>(
  corrections: Correction[],
  describe: (steps: number[], effect: Effect) => Value,
): Record<Effect, Value> {
  const entries = (Object.keys(effects) as Effect[]).map((effect) => {
    const steps = corrections.filter((each) => each.effect === effect).map((each) => each.index);
    return [effect, describe(steps, effect)];
  });
  return Object.fromEntries(entries) as Record<Effect, Value>;
}

/** The scores that human labels put in the place of MC's, for a selection or an export. */
export async function correctedScores(
  dataset: Dataset,
  job: Job,
  rule = correctionRuleOf(dataset.workbench),
): Promise<ScoreOverride & { preview: CorrectionsPreview }> {
  const { corrections, preview } = await findCorrections(dataset, rule, job);
  const changes = changesOf(corrections);
  return {
    steps: changes.map(({ index }) => index),
    scores: changes.map(({ score }) => score),
    preview,
  };
}

/** What would change, with the filter that opens the steps behind each count. */
export async function previewCorrections(
  dataset: Dataset,
  job: Job,
  rule = correctionRuleOf(dataset.workbench),
): Promise<CorrectionsPreview & { filters: Record<Effect, string> }> {
  const { corrections, preview } = await findCorrections(dataset, rule, job);
  const filters = byEffect(corrections, (steps, effect) =>
    dataset.nameSteps(`corrections: ${effects[effect]}`, steps),
  );
  return { ...preview, filters };
}

/** Writes one line for each step whose score changes, with all that a script needs to find the step. */
export async function exportPatch(
  dataset: Dataset,
  { out, force, rule }: { out: string; force: boolean; rule: CorrectionRule },
  job: Job,
): Promise<CorrectionsPreview> {
  checkOutput(out, { inputs: dataset.inputs, force });
  const { corpus } = dataset;
  const { corrections, preview } = await findCorrections(dataset, rule, job);
  const changes = changesOf(corrections);
  if (changes.length === 0)
    throw new UserError(
      [
        'No human label changes an MC score in this data set, so nothing was written.',
        ...describeDetached(preview.detached),
      ].join(' '),
    );
  const lines = changes.map(({ row, index, step, label, score, votes }) => {
    const place = { file: basename(corpus.fileOf(row).path), line: corpus.columns.line[row], step };
    const labels = Object.fromEntries(votes.map((vote) => [vote.annotator, vote.label]));
    const change = { before: corpus.columns.score[index], after: score, label, labels, rule };
    return `${JSON.stringify({ version: patchVersion, rollout: votes[0].rollout, ...place, ...change })}\n`;
  });
  await writeOutput(out, lines.join(''), { inputs: dataset.inputs, force });
  return preview;
}
