import { useEffect, useRef, useState, type ReactElement } from 'react';
import { measureTitles } from '../../../extension/domain/review/noise';
import type { NoiseReport } from '../../../extension/domain/review/noise-report';
import {
  corpusColumns,
  crossColumns,
  describeSample,
  describeShare,
  describeSubset,
  levelColumns,
  measureNames,
  sourceColumns,
  stratumColumns,
  subsetColumns,
  type NoiseColumn,
} from '../../../extension/domain/review/noise-tables';
import { formatPercent } from '../../../extension/domain/wording';
import { runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { Button, NumberField, Select } from '../../ui/controls';
import { DataTable } from '../../ui/data-table';
import { Banner, Empty, Figure, Loaded, Page, Row, Section } from '../../ui/layout';
import { CorrectionsPreview } from './corrections-preview';
import { NoiseChart } from './noise-chart';

interface NoiseTableProps<Row> {
  title: string;
  note?: string;
  columns: NoiseColumn<Row>[];
  rows: readonly Row[];
}

function NoiseTable<Row>({ columns, ...table }: NoiseTableProps<Row>): ReactElement {
  const { show } = useView();
  const opening = columns.map((column) => ({
    ...column,
    pick(row: Row) {
      const steps = column.steps?.(row);
      return steps?.count ? () => show({ filter: steps.filter }) : undefined;
    },
  }));
  return <DataTable {...table} columns={opening} />;
}

function Subset(): ReactElement {
  const [ratio, setRatio] = useState(0.25);
  const [alpha, setAlpha] = useState(0.05);
  const subset = useCall(
    'noise.subset',
    { ratio, alpha },
    { topics: ['labels', 'queues'], keepPrevious: true },
  );
  return (
    <Section title="Is a BIS subset cleaner than a random one?">
      <Row>
        <NumberField label="Share kept" value={ratio} onChange={setRatio} min={0.0001} max={1} step={0.01} />
        <NumberField label="α" value={alpha} onChange={setAlpha} min={0} max={1} step={0.01} />
      </Row>
      <Loaded state={subset}>
        {(data) => (
          <NoiseTable
            title="BIS against random"
            note={describeSubset(data)}
            columns={subsetColumns(data)}
            rows={measureNames}
          />
        )}
      </Loaded>
    </Section>
  );
}

function Report({
  report,
  source,
  onSource,
}: {
  report: NoiseReport;
  source: string;
  onSource: (source: string) => void;
}): ReactElement {
  const [grouping, setGrouping] = useState<'levels' | 'strata'>('strata');
  const { corpus, sources, cross } = report;
  return (
    <>
      <Section
        title="Label noise"
        note={[describeSample(report), ...(report.current ? report.notes : [])].join(' ')}
      >
        {!report.current && <Banner kind="warning">{report.notes.join(' ')}</Banner>}
        <Row>
          {(['wrongLowMc', 'wrongPositives', 'rightZeros', 'mislabelled'] as const).map((name) => (
            <Figure
              key={name}
              label={measureTitles[name] + (name === 'wrongLowMc' ? ` (${report.lowMcName})` : '')}
              value={formatPercent(corpus[name].share?.value ?? NaN)}
              detail={describeShare(corpus[name])}
            />
          ))}
        </Row>
        <Row>
          <Select
            label="Show"
            value={grouping}
            onChange={setGrouping}
            options={[
              { value: 'strata', label: 'The strata' },
              { value: 'levels', label: 'Each k/N' },
            ]}
          />
          {sources.length > 1 && (
            <Select
              label="Source"
              value={source}
              onChange={onSource}
              options={[
                { value: '', label: 'All' },
                ...sources.map(({ name }) => ({ value: name, label: name })),
              ]}
            />
          )}
        </Row>
      </Section>
      <NoiseChart report={report} rows={report[grouping]} />
      {grouping === 'strata' ? (
        <NoiseTable title="By MC score" columns={stratumColumns} rows={report.strata} />
      ) : (
        <NoiseTable title="By MC score" columns={levelColumns} rows={report.levels} />
      )}

      <NoiseTable
        title={`Weighted to ${source || 'the data set'}`}
        note="Each label stands for its stratum's steps ÷ its stratum's labels. There is no figure while a stratum has no label."
        columns={corpusColumns(corpus)}
        rows={measureNames}
      />
      <NoiseTable
        title="MC against model against human"
        note={`Counts in the sample, which favours low MC scores. ${cross.model ? `The model is ${cross.model}, at threshold ${cross.threshold}.` : 'Score the rollouts to add a model.'}`}
        columns={crossColumns}
        rows={cross.rows}
      />

      {sources.length > 1 && <NoiseTable title="By source" columns={sourceColumns} rows={sources} />}
      {report.current && source === '' && <Subset />}
    </>
  );
}

function NoSample({ begun }: { begun: boolean }): ReactElement {
  const { show } = useView();
  return (
    <Empty icon="graph-scatter" title="No Estimate labels yet">
      <p>
        How often a low MC score hides a wrong step can only be read from a blind, random sample. Labels from
        a Hunt or the list do not count here.
      </p>
      <Button onClick={() => show({ tab: 'review', argument: {} })}>
        {begun ? 'Go to the Queues' : 'Start an Estimate'}
      </Button>
    </Empty>
  );
}

function Corrections({ inView }: { inView: boolean }): ReactElement {
  const { show } = useView();
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => void (inView && holder.current?.scrollIntoView()), [inView]);
  return (
    <div ref={holder}>
      <Section
        title="Corrections"
        note="Human labels from any queue or the list can replace MC scores in a selection or an export, on request. No paper has shown that this improves training."
      >
        <CorrectionsPreview />
        <Row>
          <Button secondary onClick={() => show({ tab: 'select', argument: { corrections: true } })}>
            Select with Corrections
          </Button>
          <Button secondary onClick={() => runCommand('exportCorrections')}>
            Export as a Patch…
          </Button>
        </Row>
      </Section>
    </div>
  );
}

/** The argument `corrections` scrolls to that section. */
export default function NoiseTab({ argument }: { argument?: unknown }): ReactElement {
  const [source, setSource] = useState('');
  const report = useCall(
    'noise.report',
    { source: source || undefined },
    { topics: ['labels', 'scores', 'queues'], keepPrevious: true },
  );
  return (
    <Page>
      <Loaded state={report}>
        {(data) => (
          <>
            {data.labelled === 0 && source === '' ? (
              <NoSample begun={data.queues.length > 0} />
            ) : (
              <Report report={data} source={source} onSource={setSource} />
            )}
            <Corrections inView={argument === 'corrections'} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
