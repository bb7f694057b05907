import { matrixLabels, type AgreementReport } from '../../domain/evalset/agreement';
import {
  alphaRow,
  describeOpenSteps,
  describePlanned,
  formatCoefficient,
  formatPace,
} from '../../domain/evalset/messages';
import type { PlannedSet, SetReport } from '../../domain/evalset/reports';
import { labelNames, type StepLabel } from '../../domain/rollout';
import { formatCount, formatPercent, plural } from '../../domain/wording';
import { textTable } from '../output';

export interface ListedStep {
  /** "12.3" is the third step of the twelfth rollout. */
  place: string;
  /** In an audit: the rollout's number as its annotator sees it. */
  annotatorsNumber?: number;
  question: string;
  images: string[];
  answer?: string;
  text: string;
  votes: StepLabel[];
}

export function plannedText(planned: PlannedSet): string {
  const shares = planned.shares.map(({ annotator, rollouts, steps, splits }) => [
    annotator,
    ...[rollouts, steps, splits].map(formatCount),
  ]);
  return [
    describePlanned(planned),
    textTable([['Annotator', 'Rollouts', 'Steps', 'Splits'], ...shares]),
    `Next: prm-lens evalset pack ${JSON.stringify(planned.name)} --out packs`,
  ].join('\n\n');
}

export function agreementText(agreement: AgreementReport): string {
  if (agreement.steps === 0) return 'No step has two labels yet, so there is no agreement to measure.';
  const sources = agreement.sources.length > 1 ? agreement.sources : [];
  const names = matrixLabels.map((label) => labelNames[label]);
  return [
    [
      ['Source', 'Steps', "Krippendorff's α", '95 % interval'],
      alphaRow('All', agreement),
      ...sources.map((each) => alphaRow(each.source, each)),
    ],
    [
      ['Pair', 'Steps', "Cohen's κ", 'Agreement'],
      ...agreement.pairs.map(({ a, b, steps, kappa, observed }) => [
        `${a}, ${b}`,
        formatCount(steps),
        formatCoefficient(kappa),
        formatPercent(observed ?? NaN),
      ]),
    ],
    [
      ['First \\ second', ...names],
      ...agreement.confusion.map((row, at) => [names[at], ...row.map(formatCount)]),
    ],
  ]
    .map(textTable)
    .join('\n\n');
}

export function reportText(report: SetReport): string {
  const annotators = report.annotators.map(({ annotator, done, rollouts, skipped, secondsPerStep, gold }) => [
    annotator,
    `${formatCount(done)} of ${formatCount(rollouts)}`,
    formatCount(skipped),
    formatPace(secondsPerStep),
    formatPercent(gold.right / gold.of),
  ]);
  const splits = report.splits.map(({ name, done, rollouts, state }) => [
    name,
    `${formatCount(done)} of ${formatCount(rollouts)}`,
    state,
  ]);
  const open = describeOpenSteps(report);
  return [
    textTable([['Annotator', 'Done', 'Skipped', 'Pace', 'Gold accuracy'], ...annotators]),
    textTable([['Split', 'Done', 'State'], ...splits]),
    agreementText(report.agreement),
    `Settled: ${formatCount(report.ready)} of ${plural(report.rollouts, 'rollout')}. ${open ? `Still open: ${open}.` : 'The set is ready to export.'}`,
  ].join('\n\n');
}

export function stepsText(steps: ListedStep[]): string {
  const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const rolloutOf = (at: number): string | undefined => steps[at]?.place.split('.')[0];
  return steps
    .flatMap(({ place, annotatorsNumber, question, images, answer, text, votes }, at) => [
      ...(rolloutOf(at) === rolloutOf(at - 1)
        ? []
        : [
            '',
            ...(annotatorsNumber ? [`The annotator sees this rollout as #${annotatorsNumber}.`] : []),
            oneLine(question),
            ...images,
            ...(answer ? [`Reference answer: ${oneLine(answer)}`] : []),
          ]),
      `  ${place} [${votes.map((vote) => labelNames[vote]).join(', ') || 'no label'}] ${oneLine(text)}`,
    ])
    .join('\n');
}
