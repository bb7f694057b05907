import type { ReactElement } from 'react';
import { formatPace } from '../../../extension/domain/evalset/messages';
import type { SetReport, SplitReport } from '../../../extension/domain/evalset/reports';
import { formatCount, formatPercent, plural } from '../../../extension/domain/wording';
import { DataTable } from '../../ui/data-table';
import { Grid } from '../../ui/layout';
import type { LeadPlace } from './lead-place';

export interface ReportProps {
  report: SetReport;
  go: (place: LeadPlace) => void;
}

const listedSkips = 200;
const doneOf = ({ done, rollouts }: { done: number; rollouts: number }): string =>
  `${formatCount(done)} of ${formatCount(rollouts)}`;

function stateOf({ state, verdict }: SplitReport): string {
  if (state !== 'changed') return state === 'to audit' ? 'ready for audit' : state;
  return verdict?.accepted ? 'changed since accepted' : 'mended, audit again';
}

export function TeamTables({ report, go }: ReportProps): ReactElement {
  return (
    <div className="team-tables">
      <Grid>
        <DataTable
          title="Annotators"
          rows={report.annotators}
          columns={[
            { title: 'Name', text: (row) => row.annotator },
            { title: 'Done', help: 'Rollouts labelled in full, or skipped', text: doneOf },
            { title: 'Skipped', text: (row) => formatCount(row.skipped), value: (row) => row.skipped },
            {
              title: 'Pace',
              help: 'The mean time from one label to the next, without breaks of over 5 minutes',
              text: (row) => formatPace(row.secondsPerStep),
              value: (row) => row.secondsPerStep ?? '',
            },
            {
              title: 'Gold accuracy',
              help: 'The share of gold steps on which their label is the known answer',
              text: ({ gold }) =>
                gold.of > 0 ? `${formatPercent(gold.right / gold.of, 0)} of ${formatCount(gold.of)}` : '–',
              value: ({ gold }) => gold.right / gold.of,
            },
          ]}
        />
        <DataTable
          title="Splits"
          rows={report.splits}
          strong={({ state }) => state === 'to audit' || state === 'changed'}
          columns={[
            { title: 'Split', text: (row) => row.name },
            { title: 'Done', text: doneOf },
            { title: 'State', left: true, text: stateOf },
            {
              title: 'Audit',
              help: 'A random tenth of the split, whatever anyone voted',
              left: true,
              text: (row) => (row.done > 0 ? `Audit ${plural(row.audit.rollouts, 'rollout')}` : '–'),
              pick: (row) => (row.done > 0 ? () => go({ kind: 'audit', split: row.name }) : undefined),
            },
          ]}
        />
      </Grid>
    </div>
  );
}

export function SkipTable({ report, go }: ReportProps): ReactElement | null {
  const skips = [
    ...report.leadSkips.map((skip) => ({ ...skip, by: 'You: left out of the export' })),
    ...report.skips.map((skip) => ({ ...skip, by: `${skip.annotator} (their #${skip.number})` })),
  ];
  if (skips.length === 0) return null;
  return (
    <DataTable
      title="Skips"
      note={skips.length > listedSkips && `The first ${listedSkips} of ${formatCount(skips.length)}.`}
      rows={skips.slice(0, listedSkips)}
      columns={[
        {
          title: 'Rollout',
          text: ({ row }) => `#${row + 1}`,
          pick:
            ({ row }) =>
            () =>
              go({ kind: 'all', row }),
        },
        { title: 'Skipped by', left: true, text: (skip) => skip.by },
        { title: 'Reason', left: true, text: (skip) => skip.reason },
      ]}
    />
  );
}
