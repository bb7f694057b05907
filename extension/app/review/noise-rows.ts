import { quoteValue } from '../../domain/filter-syntax';
import { formatMc } from '../../domain/mc';
import { labelShare } from '../../domain/review/noise';
import { sum } from '../../domain/lists';
import { strata } from '../../domain/review/strata';
import { pseudoPositive, usualTrials } from '../../domain/review/suspicion';
import type { StepLabel } from '../../domain/rollout';
import type { NoiseReport, NoiseRow, StepCount } from '../../domain/review/noise-report';
import type { Dataset } from '../dataset';
import { priorOf } from './stratum-counts';
import type { SampledStep } from './estimate-sample';

export const isLabelled = (step: SampledStep): boolean => step.label !== undefined;
export const withLabel = (steps: SampledStep[], label: StepLabel | undefined): SampledStep[] =>
  steps.filter((step) => step.label === label);

export function stepCount(dataset: Dataset, name: string, steps: SampledStep[]): StepCount {
  const indexes = steps.flatMap(({ index }) => index ?? []);
  return { count: steps.length, filter: dataset.nameSteps(`estimate: ${name}`, indexes) };
}

/** The sample, and the steps that it stands for: all, or one source's. */
export interface Scope {
  dataset: Dataset;
  source?: string;
  steps: SampledStep[];
  population: number[];
}

function noiseRow({ dataset, source }: Scope, name: string, steps: SampledStep[], setName = name): NoiseRow {
  const prior = priorOf(dataset.workbench);
  const cell = (title: string, members: SampledStep[]): StepCount =>
    stepCount(dataset, [source ?? [], setName, title].flat().join(' '), members);
  const etas = steps
    .filter(({ mc }) => mc.score > 0)
    .map(({ mc }) => pseudoPositive(mc.score, mc.total ?? usualTrials, prior));
  return {
    name,
    score: sum(steps.map(({ mc }) => mc.score)) / steps.length,
    eta: etas.length > 0 ? sum(etas) / etas.length : undefined,
    labelled: cell('labelled', steps.filter(isLabelled)),
    skipped: cell('skipped', withLabel(steps, undefined)),
    positive: cell('positive', withLabel(steps, 1)),
    neutral: { ...cell('neutral', withLabel(steps, 0)), share: labelShare(steps, 0) },
    negative: { ...cell('negative', withLabel(steps, -1)), share: labelShare(steps, -1) },
  };
}

export function stratumRows(scope: Scope): NoiseReport['strata'] {
  const inSource = scope.source === undefined ? '' : ` source:${quoteValue(scope.source)}`;
  return strata.flatMap(({ name, filter, upTo }, stratum) => {
    if (scope.population[stratum] === 0) return [];
    const steps = scope.steps.filter((step) => step.stratum === stratum);
    const row = noiseRow(scope, name, steps, `stratum ${name}`);
    const all = { count: scope.population[stratum], filter: filter + inSource };
    return { ...row, score: steps.length > 0 ? row.score : upTo, steps: all };
  });
}

/** Without counts, a score that is no whole number of sixteenths is known by its stratum alone. */
function levelName({ mc, stratum }: SampledStep): string {
  const counted = formatMc(mc);
  if (counted.includes('/')) return counted;
  return Number.isInteger(mc.score * usualTrials)
    ? `${mc.score * usualTrials}/${usualTrials}`
    : `about ${strata[stratum].name}`;
}

/** The steps of one k/N lie in one stratum, so each had the same chance of being drawn. */
export function levelRows(scope: Scope): NoiseRow[] {
  const rows = [...new Set(scope.steps.map(levelName))].map((name) =>
    noiseRow(
      scope,
      name,
      scope.steps.filter((step) => levelName(step) === name),
    ),
  );
  return rows.sort((a, b) => a.score - b.score || a.name.localeCompare(b.name, 'en', { numeric: true }));
}
