import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { StepLabel } from '../../domain/rollout';
import { plural } from '../../domain/wording';
import { visualProcessBenchRow } from '../../formats/visual-process-bench';
import { checkOutput, writeAtomically } from '../../platform/atomic-file';
import type { BenchExport } from '../../protocol/calls/labels';
import type { Dataset } from '../dataset';
import { labelColumns } from './label-columns';

/** Writes the rollouts whose every step this annotator has labelled. An unlabelled step never becomes neutral. */
export async function exportBench(
  dataset: Dataset,
  { annotator, out, force }: { annotator: string; out: string; force: boolean },
  job: Job,
): Promise<BenchExport> {
  checkOutput(out, { inputs: dataset.inputs, force });
  const { corpus } = dataset;
  const { label, labelled, skipped } = await labelColumns(dataset, job, annotator);
  const counts = { written: 0, partial: 0, skipped: 0, untouched: 0 };
  const rows = corpus.allRows().filter((row) => {
    const whole = labelled[row] === corpus.columns.steps[row];
    const fate = skipped[row] ? 'skipped' : whole ? 'written' : labelled[row] > 0 ? 'partial' : 'untouched';
    counts[fate]++;
    return fate === 'written';
  });
  if (rows.length === 0) {
    throw new UserError(
      `${annotator} has labelled no rollout of this data set in full (${plural(counts.partial, 'rollout')} in part), so nothing was written.`,
    );
  }
  function* lines(): Generator<string> {
    for (const [done, row] of rows.entries()) {
      job.signal.throwIfAborted();
      job.report({ stage: 'Writing', done, total: rows.length });
      const labels = [...label.subarray(corpus.stepStart[row], corpus.stepStart[row + 1])] as StepLabel[];
      yield `${JSON.stringify(visualProcessBenchRow(corpus.read(row), corpus.sourceOf(row), labels))}\n`;
    }
  }
  await writeAtomically(out, lines());
  return counts;
}
