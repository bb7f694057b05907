import { useState, type ReactElement } from 'react';
import { matrixTitles, type AgreementReport } from '../../../extension/domain/evalset/agreement';
import { formatCoefficient, formatInterval } from '../../../extension/domain/evalset/messages';
import { formatCount, formatPercent } from '../../../extension/domain/wording';
import { Select } from '../../ui/controls';
import { DataTable } from '../../ui/data-table';
import { Grid, Section } from '../../ui/layout';

export function AgreementTables({ agreement }: { agreement: AgreementReport }): ReactElement {
  const [source, setSource] = useState('0');
  const [pair, setPair] = useState('all');
  if (agreement.steps === 0)
    return <Section title="Agreement" note="It shows once two annotators have labelled the same step." />;
  const scopes = [{ ...agreement, source: 'All sources' }, ...agreement.sources];
  const scope = scopes.at(Number(source)) ?? scopes[0];
  const chosen = pair === 'all' ? undefined : scope.pairs.at(Number(pair));
  const pairName = ({ a, b }: { a: string; b: string }): string => `${a}, ${b}`;
  return (
    <Section
      title="Agreement"
      note="From the annotators' own labels: nothing that you settle moves it."
      actions={
        <>
          <Select
            label="Source"
            value={source}
            onChange={setSource}
            options={scopes.map((each, at) => ({ value: String(at), label: each.source }))}
          />
          <Select
            label="Pair"
            value={pair}
            onChange={setPair}
            options={[
              { value: 'all', label: 'All pairs' },
              ...scope.pairs.map((each, at) => ({ value: String(at), label: pairName(each) })),
            ]}
          />
        </>
      }
    >
      <Grid>
        <DataTable
          title="Krippendorff's α"
          note="Nominal, over the steps with two labels or more. The interval is a bootstrap over questions."
          rows={scopes}
          strong={(row) => row === scope}
          columns={[
            {
              title: 'Source',
              text: (row) => row.source,
              pick: (row) => () => setSource(String(scopes.indexOf(row))),
            },
            { title: 'Steps', text: (row) => formatCount(row.steps), value: (row) => row.steps },
            { title: 'α', text: (row) => formatCoefficient(row.alpha), value: (row) => row.alpha ?? '' },
            { title: '95 % interval', text: formatInterval },
          ]}
        />
        <div className="set-form">
          <DataTable
            title={`Cohen's κ: ${scope.source}`}
            rows={scope.pairs.filter(({ steps }) => steps > 0)}
            strong={(row) => row === chosen}
            columns={[
              {
                title: 'Pair',
                text: pairName,
                pick: (row) => () => setPair(String(scope.pairs.indexOf(row))),
              },
              { title: 'Steps', text: (row) => formatCount(row.steps), value: (row) => row.steps },
              { title: 'κ', text: (row) => formatCoefficient(row.kappa), value: (row) => row.kappa ?? '' },
              {
                title: 'Agreement',
                text: (row) => formatPercent(row.observed ?? NaN),
                value: (row) => row.observed ?? '',
              },
            ]}
          />
          <DataTable
            title={`Confusion matrix: ${scope.source}`}
            note={
              chosen
                ? `Rows are the labels of ${chosen.a}, and columns those of ${chosen.b}.`
                : 'All pairs added. Rows are the labels of the first of a pair, and columns those of the second.'
            }
            rows={(chosen ?? scope).confusion.map((counts, at) => ({ title: matrixTitles[at], counts }))}
            columns={[
              { title: 'Label', text: (row) => row.title },
              ...matrixTitles.map((title, at) => ({
                title,
                text: (row: { counts: number[] }) => formatCount(row.counts[at]),
                value: (row: { counts: number[] }) => row.counts[at],
              })),
            ]}
          />
        </div>
      </Grid>
    </Section>
  );
}
