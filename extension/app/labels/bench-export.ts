import { rolloutsOf } from '../../corpus/row-batch';
import { UserError } from '../../domain/errors';
import { roleAt } from '../../domain/evalset/places';
import type { Job } from '../../domain/job';
import { describeDetached, type BenchExport } from '../../domain/label-wording';
import type { StepLabel } from '../../domain/rollout';
import { plural } from '../../domain/wording';
import { visualProcessBenchRow } from '../../formats/visual-process-bench';
import { checkOutput, writeOutput } from '../../platform/output';
import type { Dataset } from '../dataset';
import { countDetached } from './detached';
import { forEachLabelledRow, type RowState } from './marked-rows';

/** Writes the rollouts whose every step this annotator has labelled. An unlabelled step never becomes neutral. */
export async function exportBench(
  dataset: Dataset,
  { annotator, out, force }: { annotator: string; out: string; force: boolean },
  job: Job,
): Promise<BenchExport> {
  if (roleAt(dataset.paths))
    throw new UserError('An eval set keeps its own labels. Use "Return Labels…" or "Export Eval Set…".');
  checkOutput(out, { inputs: dataset.inputs, force });
  const { corpus } = dataset;
  const counts = { written: 0, partial: 0, skipped: 0, untouched: corpus.rowCount };
  const whole = new Map<number, StepLabel[]>();
  const count = (row: number, labels: (StepLabel | null)[], state: RowState): void => {
    const fate = state === 'labelled' ? 'written' : state === 'skipped' ? state : 'partial';
    counts[fate]++;
    counts.untouched--;
    if (fate === 'written') whole.set(row, labels as StepLabel[]);
  };
  await forEachLabelledRow(dataset, job, count, annotator);
  const detached = await countDetached(dataset, job);
  if (whole.size === 0) {
    const cause = `${annotator} has labelled no rollout of this data set in full (${plural(counts.partial, 'rollout')} in part), so nothing was written.`;
    throw new UserError([cause, ...describeDetached(detached)].join(' '));
  }
  function* chunks(): Generator<string> {
    let done = 0;
    for (const batch of corpus.batches(Uint32Array.from(whole.keys()).sort())) {
      job.signal.throwIfAborted();
      job.report({ stage: 'Writing', done, total: whole.size });
      yield Array.from(rolloutsOf(batch), ([at, rollout]) => {
        const row = batch.rows[at];
        return `${JSON.stringify(visualProcessBenchRow(rollout, corpus.sourceOf(row), whole.get(row)))}\n`;
      }).join('');
      done += batch.rows.length;
    }
  }
  await writeOutput(out, chunks(), { inputs: dataset.inputs, force });
  return { ...counts, detached };
}
