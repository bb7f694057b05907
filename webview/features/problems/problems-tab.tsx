import type { ReactElement } from 'react';
import { formatCount, plural } from '../../../extension/domain/wording';
import type { Problems } from '../../../extension/protocol/views';
import { runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { Button } from '../../ui/controls';
import { DataTable } from '../../ui/data-table';
import { Empty, Loaded, Page, Row } from '../../ui/layout';
import { labelLook } from '../inspector/label-look';

const baseName = (path: string): string => path.split(/[\\/]/).at(-1) ?? path;

function Lists({ badLines, orphans, orphanCount }: Problems): ReactElement {
  const lines = badLines.flatMap(({ file, unit, first }) => first.map((entry) => ({ file, unit, ...entry })));
  const total = badLines.reduce((sum, { count }) => sum + count, 0);
  if (total + orphanCount === 0) {
    return (
      <Empty icon="pass" title="No problems">
        Every line was read, and every labelled rollout is still here.
      </Empty>
    );
  }
  const steps = orphans.flatMap((orphan) =>
    orphan.steps.flatMap(({ text, label }, step) =>
      label === null && step > 0 ? [] : [{ ...orphan, text, label, step }],
    ),
  );
  return (
    <>
      {lines.some(({ code }) => code === 'unknown-format') && (
        <Row>
          <Button onClick={() => runCommand('mapFields')}>Map Fields…</Button>
        </Row>
      )}
      {total > 0 && (
        <DataTable
          title={plural(total, 'skipped line')}
          note={`All other lines are open.${total > lines.length ? ` The first ${formatCount(lines.length)} are listed.` : ''}`}
          rows={lines}
          columns={[
            { title: 'File', text: ({ file }) => baseName(file), value: ({ file }) => file },
            { title: 'Place', text: ({ unit, line }) => `${unit} ${line}` },
            { title: 'Skipped because', text: ({ cause }) => cause, left: true },
          ]}
        />
      )}
      {orphanCount > 0 && (
        <DataTable
          title={`${plural(orphanCount, 'labelled rollout')} no longer here`}
          note={`Their text has changed, or their file has gone. The labels are kept, and show again wherever the same rollout is opened.${orphanCount > orphans.length ? ` The first ${orphans.length} are listed.` : ''}`}
          rows={steps}
          columns={[
            { title: 'Last seen in', text: ({ file }) => baseName(file), value: ({ file }) => file },
            {
              title: 'Question',
              text: ({ question }) => question.slice(0, 80),
              value: ({ question }) => question,
              left: true,
            },
            { title: 'Step', text: ({ step }) => String(step + 1) },
            { title: 'Text', text: ({ text }) => text, left: true },
            { title: 'Your label', text: ({ label }) => (label === null ? '–' : labelLook(label).name) },
          ]}
        />
      )}
    </>
  );
}

export default function ProblemsTab(): ReactElement {
  return (
    <Page>
      <Loaded state={useCall('dataset.problems', {})}>{(problems) => <Lists {...problems} />}</Loaded>
    </Page>
  );
}
