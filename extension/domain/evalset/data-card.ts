import type { StepLabel } from '../rollout';
import { escapeMarkdown, toMarkdown } from '../table-text';
import { formatCount, formatPercent, plural } from '../wording';
import { matrixLabels, matrixTitles } from './agreement';
import { groupBy, sumOf } from '../lists';
import { alphaRow, describeLeakCheck, formatCoefficient } from './messages';
import type { Plan, PlannedRollout } from './plan';
import type { SetReport } from './reports';

export interface ShippedRollout extends PlannedRollout {
  labels: StepLabel[];
}

function table(head: string[], rows: string[][]): string {
  return toMarkdown([head, ...rows]).trimEnd();
}

function counts(title: string, shipped: ShippedRollout[], keyOf: (each: ShippedRollout) => string): string {
  const rows = [...groupBy(shipped, keyOf)].map(([key, rollouts]) => {
    const labels = rollouts.flatMap((rollout) => rollout.labels);
    const questions = new Set(rollouts.map(({ question }) => question)).size;
    const byLabel = matrixLabels.map((label) => labels.filter((each) => each === label).length);
    return [key, ...[questions, rollouts.length, labels.length, ...byLabel].map(formatCount)];
  });
  return table([title, 'Questions', 'Rollouts', 'Steps', ...matrixTitles], rows.sort());
}

function skipsSection({ leadSkips }: SetReport): string[] {
  if (leadSkips.length === 0) return [];
  const reasons = [...groupBy(leadSkips, ({ reason }) => reason)];
  return [
    `The lead left out ${plural(leadSkips.length, 'rollout')} by skipping.`,
    table(
      ['Reason', 'Rollouts'],
      reasons.map(([reason, { length }]) => [reason, formatCount(length)]),
    ),
  ];
}

function samplingSection({ options, sampling }: Plan): string[] {
  const balance = { source: 'balanced by source', policy: 'balanced by policy model', none: 'uniformly' };
  const filter = options.filter.trim() ? ` that matched the filter "${escapeMarkdown(options.filter)}"` : '';
  return [
    '## Sampling',
    `Whole questions were drawn with seed ${options.seed}, ${balance[options.balance]}, from ${plural(sampling.rollouts, 'rollout')} of ${plural(sampling.questions, 'question')}${filter}, until there were ${formatCount(options.size)} rollouts or no more. Questions passed over for a missing image: ${formatCount(sampling.withoutImages)}.`,
    escapeMarkdown(describeLeakCheck(sampling)),
    table(
      ['Drawn from', 'Bytes'],
      sampling.files.map(({ name, bytes }) => [name, formatCount(bytes)]),
    ),
  ];
}

function labellingSection(plan: Plan, report: SetReport, alias: (name: string) => string): string[] {
  const { annotators, splits, steps } = report;
  const accepted = splits.filter(({ state }) => state === 'accepted').length;
  const sentBack = sumOf(plan.splits, ({ verdicts }) => verdicts.filter((each) => !each.accepted).length);
  return [
    '## Labelling',
    `The set had ${plural(annotators.length, 'annotator')}, and on average ${plan.options.overlap} for each rollout. They saw no score and no other person's label. The lead accepted ${formatCount(accepted)} of ${plural(splits.length, 'split')}, and sent splits back ${plural(sentBack, 'time')}. The annotators' votes alone settled ${plural(steps.agreed, 'step')}, a majority settled ${formatCount(steps.majority)}, and the lead settled ${formatCount(steps.decided)}.`,
    table(
      ['Annotator', 'Steps labelled', 'Rollouts skipped', 'Gold steps', 'Gold accuracy'],
      annotators.map(({ annotator, labelledSteps, skipped, gold }) => [
        alias(annotator),
        ...[labelledSteps, skipped, gold.of].map(formatCount),
        formatPercent(gold.right / gold.of),
      ]),
    ),
  ];
}

function agreementSection({ agreement }: SetReport, alias: (name: string) => string): string[] {
  if (agreement.steps === 0) return ['## Agreement', 'No step has two labels, so agreement is unknown.'];
  return [
    '## Agreement',
    "From the annotators' labels on all planned rollouts, before adjudication. α is Krippendorff's, nominal, over the steps with at least two labels; its interval is a bootstrap over questions. The confusion matrix adds all pairs, with the first of each in its rows.",
    table(
      ['Source', 'Steps', 'α', '95 % interval'],
      [alphaRow('All', agreement), ...agreement.sources.map((each) => alphaRow(each.source, each))],
    ),
    table(
      ['Pair', 'Steps', "Cohen's κ"],
      agreement.pairs
        .filter(({ steps }) => steps > 0)
        .map(({ a, b, steps, kappa }) => [
          `${alias(a)}, ${alias(b)}`,
          formatCount(steps),
          formatCoefficient(kappa),
        ]),
    ),
    table(
      ['Label', ...matrixTitles],
      agreement.confusion.map((row, at) => [matrixTitles[at], ...row.map(formatCount)]),
    ),
  ];
}

/** A card is for publishing, so it holds no annotator's name and no path. */
export function dataCard(
  plan: Plan,
  report: SetReport,
  shipped: ShippedRollout[],
  hashes: [file: string, sha256: string][],
): string {
  const alias = (name: string): string => `Annotator ${plan.options.annotators.indexOf(name) + 1}`;
  const { version, text } = plan.guidelines[plan.guidelines.length - 1];
  const sections = [
    `# ${escapeMarkdown(plan.set.name)}`,
    "Solutions with a label on every step, in VisualProcessBench's layout. In `response.process_correctness`, 1 is positive (correct), 0 is neutral and -1 is negative (wrong).",
    '## Counts',
    counts('File', shipped, ({ part }) => `${part}.jsonl`),
    counts('Source', shipped, ({ source }) => source),
    counts('Policy model', shipped, ({ policy }) => policy || 'not recorded'),
    `Of ${plural(report.rollouts, 'planned rollout')}, ${formatCount(report.rollouts - shipped.length - report.leadSkips.length)} had an unlabelled or unsettled step and were left out.`,
    ...skipsSection(report),
    ...samplingSection(plan),
    ...labellingSection(plan, report, alias),
    ...agreementSection(report, alias),
    '## Hashes',
    '`sha256sum -c SHA256SUMS` checks the rollouts and every image.',
    table(['File', 'SHA-256'], hashes),
    `## Guideline, version ${version}`,
    version > 1 ? 'Some labels may have been given under earlier versions.' : '',
    text.trim().replace(/^/gm, '> ').replace(/ $/gm, ''),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
