import * as Plot from '@observablehq/plot';
import { useMemo, type ReactElement } from 'react';
import { plural } from '../../../extension/domain/wording';
import type { Bar, OverviewCharts } from '../../../extension/protocol/calls/select';
import { useView } from '../../host/view-context';
import { Chart, colours, pickable } from '../../ui/chart';
import { Grid } from '../../ui/layout';

const countAxis = (label: string): Plot.ScaleOptions => ({
  label,
  grid: true,
  ticks: 5,
  tickFormat: wholeTick,
});
const compact = new Intl.NumberFormat('en', { notation: 'compact' });
const wholeTick = (count: number): string => (Number.isInteger(count) ? compact.format(count) : '');

function chartOptions(charts: OverviewCharts, open: (bar: Bar) => void): Record<string, Plot.PlotOptions> {
  // A low bar is hard to hit, so its whole column takes the click.
  function bars<Item extends Bar>(
    items: Item[],
    xLabel: string,
    y: keyof Item & string,
    describe: (item: Item) => string,
    fill = colours.mc,
  ): Plot.PlotOptions {
    const filled = items.filter(({ count }) => count > 0);
    return {
      x: { type: 'band', label: xLabel, domain: items.map(({ label }) => label), tickSize: 0 },
      marks: [
        Plot.barY(filled, { x: 'label', y, fill }),
        Plot.ruleY([0]),
        Plot.cell(filled, { x: 'label', fill: 'transparent', render: pickable(filled, describe, open) }),
      ],
    };
  }
  const bis = charts.bis.filter(({ count }) => count > 0);
  const edges = { x1: 'from', x2: 'to', insetRight: 1 };
  return {
    mc: {
      ...bars(
        charts.mc,
        'MC score, rounded up to sixteenths',
        'count',
        ({ label, count }) =>
          `${label === 'n/s' ? 'Not sampled' : `MC ${label}/16`}: ${plural(count, 'step')}`,
      ),
      y: countAxis('Steps'),
    },
    bis: {
      x: { label: `BIS at α ${charts.alpha}`, domain: [0, charts.bis[charts.bis.length - 1].to] },
      y: countAxis('Rollouts'),
      marks: [
        Plot.rectY(bis, { ...edges, y: 'count', fill: colours.mc }),
        Plot.ruleY([0]),
        Plot.rect(bis, {
          ...edges,
          fill: 'transparent',
          render: pickable(bis, ({ label, count }) => `BIS ${label}: ${plural(count, 'rollout')}`, open),
        }),
      ],
    },
    byPosition: {
      ...bars(
        charts.byPosition,
        'Step',
        'meanMc',
        ({ label, meanMc, count }) =>
          `Step ${label}: mean MC ${meanMc.toFixed(3)} over ${plural(count, 'step')}`,
      ),
      y: { label: 'Mean MC', grid: true, ticks: 5, domain: [0, 1] },
    },
    firstError: {
      ...bars(
        charts.firstError,
        'First negative step',
        'count',
        ({ label, count }) => `First error at step ${label}: ${plural(count, 'rollout')}`,
        colours.negative,
      ),
      y: countAxis('Rollouts'),
    },
  };
}

export function OverviewGrid({ charts }: { charts: OverviewCharts }): ReactElement {
  const { show, summary } = useView();
  const options = useMemo(() => chartOptions(charts, ({ filter }) => show({ filter })), [charts, show]);
  const unsampled = charts.mc[0].label === 'n/s';
  return (
    <Grid>
      {summary.hasMc && (
        <>
          <Chart title="MC scores" options={options.mc} note={unsampled && 'n/s: not sampled.'} />
          <Chart title="BIS" options={options.bis} />
          <Chart
            title="MC by step position"
            options={options.byPosition}
            note={unsampled && 'Unsampled steps count as 0.'}
          />
        </>
      )}
      {charts.firstError.length > 0 && (
        <Chart title="Where the first error falls" options={options.firstError} />
      )}
    </Grid>
  );
}
