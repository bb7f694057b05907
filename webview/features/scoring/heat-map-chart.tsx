import * as Plot from '@observablehq/plot';
import { useMemo, type ReactElement } from 'react';
import { formatCount, plural } from '../../../extension/domain/wording';
import type { HeatMap } from '../../../extension/protocol/calls/scoring';
import { useView } from '../../host/view-context';
import { Chart, colours, pickable } from '../../ui/chart';

type Cell = HeatMap['cells'][number];

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

const legend = [
  { label: 'agree', colour: colours.mc },
  { label: 'disagree (outlined)', colour: colours.warning },
  { label: 'threshold', colour: 'currentColor', dash: '4 3' },
];

export function HeatMapChart({ map, threshold }: { map: HeatMap; threshold: number }): ReactElement {
  const { show } = useView();
  const options = useMemo((): Plot.PlotOptions => {
    const cells = map.cells.filter(({ count }) => count > 0);
    const largest = Math.max(...cells.map(({ count }) => count));
    const columns = [...new Set(map.cells.map(({ mc }) => mc))];

    const disagrees = ({ mc, low, high }: Cell): boolean =>
      mc === '0' ? low >= threshold : high <= threshold;
    const colourOf = (cell: Cell): string => {
      // A cell that the threshold cuts holds steps of both kinds.
      if (cell.low < threshold && threshold < cell.high) return colours.neutral;
      return disagrees(cell) ? colours.warning : colours.mc;
    };
    const describe = ({ mc, low, high, count }: Cell): string =>
      `MC ${mc}, model ${low} to ${high}: ${plural(count, 'step')}`;
    return {
      height: 340,
      x: {
        type: 'band',
        label: 'MC score, in sixteenths',
        domain: columns,
        padding: 0,
        tickFormat: (name: string) => name.replace('/16', ''),
      },
      y: { label: 'Model score', domain: [0, 1], ticks: 10 },
      color: { type: 'identity' },
      opacity: { type: 'identity' },
      marks: [
        Plot.barY(cells, {
          ...{ x: 'mc', y1: 'low', y2: 'high', inset: 1.5, rx: 2 },
          fill: colourOf,
          stroke: (cell: Cell) => (disagrees(cell) ? colours.warning : 'none'),
          // Counts span orders of magnitude, and the text must stay readable on the darkest cell.
          fillOpacity: ({ count }: Cell) => 0.06 + (0.44 * Math.log1p(count)) / Math.log1p(largest),
          render: pickable(cells, describe, ({ filter }) => show({ tab: 'rollouts', filter })),
        }),
        Plot.text(cells, {
          x: 'mc',
          y: ({ low, high }: Cell) => (low + high) / 2,
          text: ({ count }: Cell) => (count < 10_000 ? formatCount(count) : compact.format(count)),
          pointerEvents: 'none',
        }),
        Plot.ruleY([threshold], { strokeDasharray: '4 3', pointerEvents: 'none' }),
      ],
    };
  }, [map, threshold, show]);
  const note = `${plural(map.steps, 'sampled step')}, shaded on a log scale. Click a cell to list its steps.`;
  return <Chart title="MC by model" {...{ options, legend, note }} />;
}
