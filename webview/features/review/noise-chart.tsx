import * as Plot from '@observablehq/plot';
import { useMemo, type ReactElement } from 'react';
import type { NoiseReport, NoiseRow } from '../../../extension/domain/review/noise-report';
import { formatInterval } from '../../../extension/domain/review/noise-tables';
import { describePrior, pseudoPositive } from '../../../extension/domain/review/suspicion';
import { useView } from '../../host/view-context';
import { Chart, colours, pickable } from '../../ui/chart';

const series = [
  { label: 'negative', colour: colours.negative, symbol: 'circle', dx: -3 },
  { label: 'neutral', colour: colours.neutral, symbol: 'square', dx: 3 },
] as const;

const legend = [
  { label: 'Humans: negative (circle)', colour: colours.negative },
  { label: 'Humans: neutral (square)', colour: colours.neutral },
  { label: 'η(k)', colour: colours.mc, dash: '4 3' },
];

export function NoiseChart({ report, rows }: { report: NoiseReport; rows: NoiseRow[] }): ReactElement {
  const { show } = useView();
  const { prior, trials } = report;
  const options = useMemo((): Plot.PlotOptions => {
    const curve = Array.from({ length: trials }, (_, at) => (at + 1) / trials);
    const marks = series.flatMap(({ label, colour, symbol, dx }) => {
      const points = rows.flatMap(({ name, score, labelled, [label]: cell }) =>
        cell.share ? { ...cell, ...cell.share, name, score, of: labelled.count } : [],
      );
      const render = pickable(
        points,
        (point) => `${point.name}: ${point.count} of ${point.of} ${label} (${formatInterval(point)})`,
        ({ filter }) => show({ filter }),
      );
      return [
        Plot.ruleX(points, { x: 'score', y1: 'low', y2: 'high', stroke: colour, strokeOpacity: 0.6, dx }),
        Plot.dot(points, { x: 'score', y: 'value', fill: colour, r: 4, symbol, dx, render }),
      ];
    });
    return {
      height: 280,
      x: {
        label: 'MC score',
        domain: [0, 1],
        inset: 12,
        ticks: [0, 1, 2, 4, 6, 8, 10, 12, 14, 16].map((k) => k / 16),
        tickFormat: (score: number) => `${score * 16}/16`,
      },
      y: { label: 'Share of steps', domain: [0, 1], tickFormat: '.0%', grid: true },
      marks: [
        Plot.line(curve, {
          x: (score: number) => score,
          y: (score: number) => pseudoPositive(score, trials, prior),
          stroke: colours.mc,
          strokeDasharray: '4 3',
        }),
        ...marks,
      ],
    };
  }, [rows, prior, trials, show]);
  return (
    <Chart
      title="What humans call each MC score"
      options={options}
      legend={legend}
      note={`Lines are 95 % intervals. η(k) is the chance that a step's true success rate is below τ (${describePrior(prior)}, N = ${trials}); it comes from no label.`}
    />
  );
}
