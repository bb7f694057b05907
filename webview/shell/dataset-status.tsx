import type { ReactElement } from 'react';
import { plural } from '../../extension/domain/wording';
import type { DatasetSummary } from '../../extension/protocol/views';
import { retryFailed, useUnsaved } from '../features/inspector/outbox';
import { call, runCommand } from '../host/client';
import { Button } from '../ui/controls';
import { Banner, Busy, Empty } from '../ui/layout';

const indexing = (action: 'cancel' | 'resume') => (): void => void call('dataset.indexing', { action });

/** Fills the page while there is no rollout to show. */
export function Opening({ summary }: { summary: DatasetSummary }): ReactElement {
  if (summary.error) {
    return (
      <Empty icon="error" title={`${summary.name} cannot be opened`}>
        <p role="alert">{summary.error}</p>
        {summary.errorCode === 'unknown-format' && (
          <Button onClick={() => runCommand('mapFields')}>Map Fields…</Button>
        )}
        <p className="muted">It opens by itself as soon as the file can be read.</p>
      </Empty>
    );
  }
  return (
    <Empty icon="database" title={summary.name}>
      {summary.stopped ? <p>Indexing was cancelled.</p> : <Busy progress={summary.indexing}>Opening…</Busy>}
      <Button secondary onClick={indexing(summary.stopped ? 'resume' : 'cancel')}>
        {summary.stopped ? 'Resume' : 'Cancel'}
      </Button>
    </Empty>
  );
}

function FailedEdits(): ReactElement | null {
  const failed = useUnsaved().filter((entry) => entry.cause);
  const last = failed.at(-1);
  if (!last) return null;
  return (
    <Banner kind="error" actions={<Button onClick={retryFailed}>Try Again</Button>}>
      <strong>{plural(failed.length, 'edit')} not saved</strong>, the last on {last.view.source} #
      {last.view.line}. {last.cause}
    </Banner>
  );
}

export function StatusBanners({
  summary: { error, stopped, projectError, projectErrorCode, rollouts },
}: {
  summary: DatasetSummary;
}): ReactElement {
  return (
    <>
      <FailedEdits />
      {error && <Banner kind="error">{error} Your labels are safe.</Banner>}
      {stopped && (
        <Banner kind="warning" actions={<Button onClick={indexing('resume')}>Resume</Button>}>
          Indexing was cancelled, so only {plural(rollouts, 'rollout')} can be seen.
        </Banner>
      )}
      {projectError && (
        <Banner
          kind="error"
          actions={
            projectErrorCode === 'needs-restore' && (
              <Button onClick={() => runCommand('restoreLabels')}>Restore from Backup</Button>
            )
          }
        >
          {projectError}
        </Banner>
      )}
    </>
  );
}
