import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { eachMeasure, emptyStrata, estimateShare } from '../../domain/review/noise';
import { sum } from '../../domain/lists';
import { lowStrata, strata } from '../../domain/review/strata';
import { usualTrials } from '../../domain/review/suspicion';
import { labelNames, type StepLabel } from '../../domain/rollout';
import type { ScoreSet } from '../../domain/score-set';
import { plural } from '../../domain/wording';
import type {
  CrossRow,
  NoiseFigures,
  NoiseReport,
  SourceNoise,
  StepCount,
} from '../../domain/review/noise-report';
import type { Dataset } from '../dataset';
import { modelColumns } from '../model-scores';
import { candidateScoreSets, describeOpenChoice } from '../score-choice';
import { populationsBy, priorOf, requireMc } from './stratum-counts';
import { estimateSample, type EstimateSample } from './estimate-sample';
import { isLabelled, levelRows, stepCount, stratumRows, withLabel, type Scope } from './noise-rows';

export function figuresOf({ dataset, steps, population }: Scope): NoiseFigures {
  return eachMeasure(dataset.workbench.settings.lowMcCutoff, (measure) => ({
    share: estimateShare(steps, population, measure),
    emptyStrata: emptyStrata(steps, population, measure.among),
  }));
}

function sourceScopes({ dataset, steps }: Scope): Required<Scope>[] {
  const { corpus } = dataset;
  return populationsBy(dataset, corpus.columns.source, corpus.sources.length).map((population, at) => ({
    dataset,
    source: corpus.sources[at],
    population,
    steps: steps.filter(({ row }) => row !== undefined && corpus.columns.source[row] === at),
  }));
}

function sourceNoise(scope: Required<Scope>): SourceNoise {
  const { dataset, source } = scope;
  const { wrongLowMc, mislabelled } = figuresOf(scope);
  const labelled = scope.steps.filter(isLabelled);
  const lowMc = labelled.filter(({ stratum }) =>
    lowStrata(dataset.workbench.settings.lowMcCutoff).includes(stratum),
  );
  return {
    name: source,
    labelled: stepCount(dataset, `${source} labelled`, labelled),
    lowMcLabelled: stepCount(dataset, `${source} low-MC labelled`, lowMc),
    lowMcNegative: stepCount(dataset, `${source} low-MC negative`, withLabel(lowMc, -1)),
    wrongLowMc,
    mislabelled,
  };
}

async function crossTable(
  { dataset, steps, source }: Scope,
  set: ScoreSet | undefined,
  job: Job,
): Promise<NoiseReport['cross']> {
  const { threshold } = dataset.options;
  const scores = set && steps.length > 0 ? (await modelColumns(dataset, set.key, job)).score : undefined;
  const modelOf = (index?: number): CrossRow['model'] => {
    const score = index === undefined ? NaN : (scores?.[index] ?? NaN);
    return Number.isNaN(score) ? 'no score' : score >= threshold ? 'positive' : 'negative';
  };
  const rows = (['positive', 'zero'] as const).flatMap((mc) =>
    (['positive', 'negative', 'no score'] as const).flatMap((model) => {
      const members = steps.filter(
        (step) =>
          isLabelled(step) && step.stratum > 0 === (mc === 'positive') && modelOf(step.index) === model,
      );
      const cell = (label: StepLabel): StepCount => {
        const name = [source ?? [], `MC ${mc}, model ${model}, human ${labelNames[label]}`].flat().join(' ');
        return stepCount(dataset, name, withLabel(members, label));
      };
      return members.length > 0
        ? [{ mc, model, positive: cell(1), neutral: cell(0), negative: cell(-1) }]
        : [];
    }),
  );
  return { model: set?.name, threshold, rows };
}

function notesOn(
  { corpus }: Dataset,
  { current, leftOut, queues, steps, passedOver, notBlind }: EstimateSample,
  measured: number,
): string[] {
  const skipped = withLabel(steps, undefined).length;
  const unmeasured = (queues.at(0)?.frame.steps ?? corpus.stepCount) - measured;
  return [
    !current &&
      `The data set has changed since its sample was drawn on ${queues[0].created.slice(0, 10)}. These figures describe it as it was then, and cannot be split by source or subset.`,
    leftOut.length > 0 &&
      `Not counted, because the data set was different when they were drawn: ${leftOut.map(({ name }) => name).join(', ')}.`,
    skipped + passedOver > 0 &&
      'A step that was skipped or passed over is taken to be like the others of its stratum.',
    passedOver > 0 &&
      `${plural(passedOver, 'step was', 'steps were')} passed over. No table holds an open step, so that it can still be labelled blind.`,
    notBlind > 0 &&
      `${plural(notBlind, 'label was', 'labels were')} given after the rollout's scores had been shown in the same editor. Such labels count, and are stored as not blind.`,
    unmeasured > 0 &&
      `${plural(unmeasured, 'step has', 'steps have')} no measured MC score, and no figure covers them.`,
  ].filter((note) => note !== false);
}

function commonestTrials({ steps }: Scope): number {
  const trials = steps.map(({ mc }) => mc.total ?? usualTrials);
  const frequency = (value: number): number => trials.filter((each) => each === value).length;
  return [...new Set(trials)].sort((a, b) => frequency(b) - frequency(a))[0] ?? usualTrials;
}

/** How noisy the MC labels are, from Estimate labels alone. */
export async function noiseReport(
  dataset: Dataset,
  { source }: { source?: string },
  job: Job,
): Promise<NoiseReport> {
  const { workbench } = dataset;
  requireMc(dataset);
  const sample = await estimateSample(dataset, job);
  const whole = { dataset, steps: sample.steps, population: sample.population };
  const sources = sample.current ? sourceScopes(whole) : [];
  const scope = source === undefined ? whole : sources.find((each) => each.source === source);
  if (!scope) throw new UserError(`The sample has no source "${source}".`);
  // Only the cross table reads a model's scores, so an open choice does not hold back the other figures.
  const sets = await candidateScoreSets(dataset, job);
  const openChoice =
    sets.length > 1 ? [`No model is set against the labels. ${describeOpenChoice(sets)}`] : [];
  return {
    queues: sample.queues.map(({ name }) => name),
    labelled: scope.steps.filter(isLabelled).length,
    skipped: withLabel(scope.steps, undefined).length + (scope === whole ? sample.passedOver : 0),
    measuredSteps: sum(scope.population),
    current: sample.current,
    notes: [...notesOn(dataset, sample, sum(sample.population)), ...openChoice],
    prior: priorOf(workbench),
    trials: commonestTrials(scope),
    lowMcName: lowStrata(workbench.settings.lowMcCutoff)
      .map((stratum) => strata[stratum].name)
      .join(', '),
    levels: levelRows(scope),
    strata: stratumRows(scope),
    corpus: figuresOf(scope),
    sources: sources.filter(({ steps }) => steps.length > 0).map(sourceNoise),
    cross: await crossTable(scope, sets.length === 1 ? sets[0] : undefined, job),
  };
}
