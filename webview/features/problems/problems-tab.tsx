import type { ReactElement } from 'react';
import { formatCount, plural } from '../../../extension/domain/wording';
import type { DetachedList, Problems } from '../../../extension/protocol/views';
import { runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { Button } from '../../ui/controls';
import { DataTable } from '../../ui/data-table';
import { Empty, Loaded, Page, Row } from '../../ui/layout';
import { labelLook } from '../inspector/label-look';

const baseName = (path: string): string => path.split(/[\\/]/).at(-1) ?? path;

interface DetachedTableProps extends DetachedList {
  title: string;
  cause: string;
}

function DetachedTable({ title, cause, count, first }: DetachedTableProps): ReactElement | null {
  if (count === 0) return null;
  return (
    <DataTable
      title={`${plural(count, 'labelled rollout')} ${title}`}
      note={`${cause} The labels are kept, and show again wherever the same rollout is opened.${count > first.length ? ` The first ${first.length} are listed.` : ''}`}
      rows={first.flatMap(({ marks, ...rollout }) => marks.map((mark) => ({ ...rollout, ...mark })))}
      columns={[
        {
          title: 'Last seen in',
          text: ({ file }) => (file ? baseName(file) : 'an import'),
          value: ({ file }) => file ?? '',
        },
        {
          title: 'Question',
          text: ({ id, question }) => question?.slice(0, 80) ?? `id ${id}`,
          value: ({ id, question }) => question ?? id,
          left: true,
        },
        { title: 'Step', text: ({ step }) => (step === null ? '–' : String(step + 1)) },
        { title: 'Text', text: ({ text }) => text ?? '–', left: true },
        {
          title: 'Label',
          text: ({ label, skip }) => (skip ? 'skipped' : label === null ? '–' : labelLook(label).name),
        },
        { title: 'By', text: ({ annotator }) => annotator, left: true },
        { title: 'Note', text: ({ note, skip }) => note ?? skip ?? '', left: true },
      ]}
    />
  );
}

function Lists({ badLines, detached, ofLostFiles }: Problems): ReactElement {
  const lines = badLines.flatMap(({ file, unit, first }) => first.map((entry) => ({ file, unit, ...entry })));
  const total = badLines.reduce((sum, { count }) => sum + count, 0);
  if (total + detached.count + ofLostFiles.count === 0) {
    return (
      <Empty icon="pass" title="No problems">
        Every line was read, and every labelled rollout is still here.
      </Empty>
    );
  }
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
      <DetachedTable
        {...detached}
        title="no longer here"
        cause="Their text or image paths changed, or they were imported and match nothing."
      />
      <DetachedTable
        {...ofLostFiles}
        title="of other files"
        cause="Their file was moved, renamed or deleted."
      />
      {detached.count + ofLostFiles.count > 0 && (
        <Row>
          <Button secondary onClick={() => runCommand('attachLabels')}>
            Attach Labels Again…
          </Button>
          <span className="muted">For rollouts of which only the image paths changed.</span>
        </Row>
      )}
    </>
  );
}

export default function ProblemsTab(): ReactElement {
  return (
    <Page>
      <Loaded state={useCall('dataset.problems', {}, { topics: ['labels'] })}>
        {(problems) => <Lists {...problems} />}
      </Loaded>
    </Page>
  );
}
