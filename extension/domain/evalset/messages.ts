import { formatCount, plural } from '../wording';
import type { Agreement } from './agreement';
import type { Sampling } from './plan';
import type { Exported, Imported, PlanSummary, RestoredSet, SetReport } from './reports';

/** For whoever exports the labels of a project that also has an eval set. */
export const setLabelsAreApart =
  'The labels of eval sets are not included: an annotator returns theirs, and the lead exports the set.';

export function formatCoefficient(value: number | null): string {
  return value === null ? '–' : value.toFixed(3);
}

export function formatInterval({ interval }: Pick<Agreement, 'interval'>): string {
  return interval ? `${interval.low.toFixed(3)} to ${interval.high.toFixed(3)}` : '–';
}

/** A table's row: the name, the steps, α and its interval. */
export function alphaRow(name: string, agreement: Agreement): string[] {
  return [name, formatCount(agreement.steps), formatCoefficient(agreement.alpha), formatInterval(agreement)];
}

export function describeLeakCheck({ leakCheck }: Sampling): string {
  if (!leakCheck) return 'It was not checked for leaks against a training corpus.';
  const { against, rollouts, replaced, drawnFrom, unchecked } = leakCheck;
  return [
    `It was checked for leaks against ${against} (${plural(rollouts, 'rollout')}): ${replaced > 0 ? `${plural(replaced, 'leaked question')} had to be passed over` : 'no question had to be passed over'}.`,
    'The check does not find a reworded question or a cropped picture.',
    drawnFrom > 0 &&
      `It was drawn from that corpus, where ${plural(drawnFrom, 'rollout')} must now stay out of training.`,
    unchecked > 0 &&
      `${plural(unchecked, 'rollout')} there with an overlapping wording could not be compared, for want of images.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function describePlanned({ rollouts, questions, dev, asked, sampling }: PlanSummary): string {
  return [
    `The set has ${plural(rollouts, 'rollout')} of ${plural(questions, 'question')}${dev > 0 ? `, ${formatCount(dev)} of them for dev` : ''}.`,
    rollouts < asked && `There were no more to draw, so it is short of ${formatCount(asked)}.`,
    sampling.withoutImages > 0 &&
      `Passed over ${plural(sampling.withoutImages, 'question')} with a missing image.`,
    describeLeakCheck(sampling),
    'Selections in this project leave its questions out.',
  ]
    .filter(Boolean)
    .join(' ');
}

export function describeImported({ annotators, read, added, ofOtherPlan }: Imported): string {
  const other =
    ofOtherPlan > 0
      ? ` Given in another plan of this name, with the same rollouts: ${formatCount(ofOtherPlan)}.`
      : '';
  return `Read ${plural(read, 'label event')} from ${annotators.join(', ')}: ${formatCount(added)} new.${other}`;
}

export function describeRestoredSet({ name, files, events }: RestoredSet): string {
  if (files + events === 0) return `${name} has all that its backup has, so nothing was restored.`;
  return `Restored ${plural(files, 'file')} and ${plural(events, 'label event')} of ${name}.`;
}

/** Undefined where nothing is. */
export function describeOpenSteps({ steps }: Pick<SetReport, 'steps'>): string | undefined {
  const parts = [
    steps.unlabelled > 0 && plural(steps.unlabelled, 'unlabelled step'),
    steps.disputed > 0 && plural(steps.disputed, 'disputed step'),
    steps['sent back'] > 0 && `${plural(steps['sent back'], 'step')} in splits that were sent back`,
  ];
  return parts.filter(Boolean).join(', ') || undefined;
}

export function describeExported({ folder, test, dev, images, leftOut, skipped }: Exported): string {
  const rollouts = `${plural(test, 'test rollout')}${dev > 0 ? `, ${plural(dev, 'dev rollout')}` : ''}`;
  const causes = [
    leftOut > skipped && plural(leftOut - skipped, 'unsettled rollout'),
    skipped > 0 && `${plural(skipped, 'rollout')} that you skipped`,
  ];
  const left = leftOut > 0 ? ` Left out ${causes.filter(Boolean).join(' and ')}.` : '';
  return `Wrote ${rollouts}, ${plural(images, 'image')} and a data card to ${folder}.${left}`;
}

export function formatPace(secondsPerStep: number | null): string {
  return secondsPerStep === null ? '–' : `${secondsPerStep.toFixed(1)} s a step`;
}
