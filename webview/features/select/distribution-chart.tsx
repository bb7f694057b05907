import * as Plot from '@observablehq/plot';
import { useMemo, type ReactElement } from 'react';
import { formatPercent, plural } from '../../../extension/domain/wording';
import type { Distribution } from '../../../extension/protocol/calls/select';
import { useView } from '../../host/view-context';
import { Chart, colours, pickable } from '../../ui/chart';

const series = [
  { key: 'all', label: 'All (left bars)', colour: colours.neutral, term: '' },
  { key: 'subset', label: 'Subset (right bars)', colour: colours.mc, term: 'is:selected ' },
] as const;

interface DistributionProps {
  title: string;
  axis: string;
  /** The filter's field for the same quantity. */
  field: string;
  distribution: Distribution;
}

/** One half of the paper's Figure 3. */
export function DistributionChart({ title, axis, field, distribution }: DistributionProps): ReactElement {
  const { show } = useView();
  const options = useMemo((): Plot.PlotOptions => {
    const bins = distribution.all.length;
    const edge = (bin: number): number => Number(((distribution.max * bin) / bins).toFixed(6));
    const bars = series.flatMap(({ key, colour, term }, side) => {
      const total = distribution[key].reduce((sum, count) => sum + count, 0);
      return distribution[key].flatMap((count, bin) => {
        const share = count / total;
        const bar = {
          x1: edge(bin + 0.08 + 0.42 * side),
          x2: edge(bin + 0.5 + 0.42 * side),
          share,
          colour,
          text: `${axis} ${edge(bin)} to ${edge(bin + 1)}: ${plural(count, 'rollout')}, ${formatPercent(share)} of ${side ? 'the subset' : 'all'}`,
          filter: `${term}${field}>=${edge(bin)}${bin + 1 < bins ? ` ${field}<${edge(bin + 1)}` : ''}`,
        };
        return count > 0 ? [bar] : [];
      });
    });
    const render = pickable(
      bars,
      ({ text }) => text,
      ({ filter }) => show({ filter }),
    );
    return {
      height: 180,
      x: { label: axis, domain: [0, distribution.max] },
      y: { label: 'Share of rollouts', grid: true, ticks: 4, tickFormat: '%' },
      marks: [Plot.rectY(bars, { x1: 'x1', x2: 'x2', y: 'share', fill: 'colour', render }), Plot.ruleY([0])],
    };
  }, [axis, field, distribution, show]);
  return <Chart title={title} options={options} legend={[...series]} />;
}
