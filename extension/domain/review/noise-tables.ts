import type { Estimate } from '../beta';
import type { TextColumn } from '../text-column';
import { formatCount, formatPercent, plural } from '../wording';
import { measureTitles, type MeasureName } from './noise';
import type {
  CrossRow,
  NoiseFigures,
  NoiseReport,
  NoiseRow,
  SourceNoise,
  StepCount,
  SubsetNoise,
  WeightedShare,
} from './noise-report';

/** `steps` gives the steps that a click on the cell opens. */
export type NoiseColumn<Row> = TextColumn<Row> & { steps?: (row: Row) => StepCount | undefined };

export const measureNames = Object.keys(measureTitles) as MeasureName[];

export function formatInterval(estimate: Estimate | undefined): string {
  if (!estimate) return '–';
  return `${(estimate.low * 100).toFixed(1)}${estimate.low < 0 ? ' to ' : '–'}${formatPercent(estimate.high)}`;
}

/** The interval, or why there is none. */
export function describeShare({ share, emptyStrata }: WeightedShare): string {
  if (share) return formatInterval(share);
  if (emptyStrata.length === 0) return 'no such steps';
  return emptyStrata.length > 2
    ? `no label in ${emptyStrata.length} strata`
    : `no label at ${emptyStrata.join(', ')}`;
}

function count<Row>(title: string, steps: (row: Row) => StepCount): NoiseColumn<Row> {
  return { title, steps, text: (row) => formatCount(steps(row).count), value: (row) => steps(row).count };
}

function share<Row>(
  title: string,
  of: (row: Row) => { share?: Estimate; emptyStrata?: string[] },
  steps?: NoiseColumn<Row>['steps'],
): NoiseColumn<Row>[] {
  const interval = (row: Row): string => {
    const { share, emptyStrata } = of(row);
    return emptyStrata ? describeShare({ share, emptyStrata }) : formatInterval(share);
  };
  const exact = (estimate?: Estimate): string =>
    estimate ? JSON.stringify([estimate.low, estimate.high]) : '';
  return [
    {
      title,
      steps,
      text: (row) => formatPercent(of(row).share?.value ?? NaN),
      value: (row) => of(row).share?.value ?? '',
    },
    { title: '95 % interval', text: interval, value: (row) => exact(of(row).share) },
  ];
}

export const levelColumns: NoiseColumn<NoiseRow>[] = [
  { title: 'MC', text: ({ name }) => name },
  count('Labelled', (row) => row.labelled),
  count('Skipped', (row) => row.skipped),
  count('Positive', (row) => row.positive),
  count('Neutral', (row) => row.neutral),
  count('Negative', (row) => row.negative),
  ...share<NoiseRow>(
    'Share negative',
    (row) => row.negative,
    (row) => row.negative,
  ),
  ...share<NoiseRow>(
    'Share neutral',
    (row) => row.neutral,
    (row) => row.neutral,
  ),
  { title: 'η(k)', text: ({ eta }) => formatPercent(eta ?? NaN), value: ({ eta }) => eta ?? '' },
];

export const stratumColumns: NoiseColumn<NoiseReport['strata'][number]>[] = [
  levelColumns[0],
  count('Steps', (row) => row.steps),
  ...levelColumns.slice(1),
];

export const sourceColumns: NoiseColumn<SourceNoise>[] = [
  { title: 'Source', text: ({ name }) => name },
  count('Labelled', (row) => row.labelled),
  count('Low-MC', (row) => row.lowMcLabelled),
  count('Low-MC negative', (row) => row.lowMcNegative),
  ...share<SourceNoise>(
    'Low-MC wrong',
    (row) => row.wrongLowMc,
    (row) => row.lowMcNegative,
  ),
  ...share<SourceNoise>('MC label wrong', (row) => row.mislabelled),
];

export const crossColumns: NoiseColumn<CrossRow>[] = [
  { title: 'MC', text: ({ mc }) => mc },
  { title: 'Model', text: ({ model }) => model },
  count('Human positive', (row) => row.positive),
  count('Human neutral', (row) => row.neutral),
  count('Human negative', (row) => row.negative),
];

const measureColumn: NoiseColumn<MeasureName> = { title: 'Share of', text: (name) => measureTitles[name] };

export function corpusColumns(figures: NoiseFigures): NoiseColumn<MeasureName>[] {
  return [measureColumn, ...share<MeasureName>('Weighted', (name) => figures[name])];
}

export function subsetColumns({ bis, random, ratio }: SubsetNoise): NoiseColumn<MeasureName>[] {
  const size = `${Number((ratio * 100).toFixed(2))} %`;
  return [
    measureColumn,
    ...share<MeasureName>(`BIS ${size}`, (name) => bis[name]),
    ...share<MeasureName>(`Random ${size}`, (name) => random[name]),
    ...share<MeasureName>('BIS minus random', (name) => ({ share: bis[name].difference })),
  ];
}

export function describeSample({ labelled, skipped, queues, measuredSteps }: NoiseReport): string {
  const skips = skipped > 0 ? ` and ${plural(skipped, 'skip')}` : '';
  return `${plural(labelled, 'label')}${skips} in ${queues.join(', ')}, on steps drawn at random from ${plural(measuredSteps, 'measured step')}. No other label counts here.`;
}

export function describeSubset({ labelled, alpha, bis }: SubsetNoise): string {
  const { share, emptyStrata } = bis.negative;
  const gaps =
    share && emptyStrata.length > 0
      ? ` None has the score ${emptyStrata.join(', ')}; such steps are few in it, and the intervals allow for any share of them.`
      : '';
  return `The BIS column (α = ${alpha}) rests on the ${plural(labelled.count, 'label')} that fell inside the subset.${gaps} A random subset has the whole data set's shares, on average.`;
}
