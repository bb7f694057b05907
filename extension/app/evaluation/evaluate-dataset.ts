import { hash } from 'node:crypto';
import { cellNames, type CellName } from '../../domain/evaluation/metrics';
import type { EvaluationReport } from '../../domain/evaluation/report';
import type { Job } from '../../domain/job';
import { describeDetached } from '../../domain/label-wording';
import { plural } from '../../domain/wording';
import type { EvaluationChoices } from '../../protocol/calls/evaluation';
import type { Dataset } from '../dataset';
import { humanLabels, labelChoices } from './human-labels';
import { judgeChoices, loadJudge, type JudgeRef } from './judges';
import { judge, type Judging } from './judging';

export interface EvaluationRequest extends Judging {
  /** `file`, `project`, or an annotator's name. */
  labels?: string;
  /** The second, if any, is compared with the first. */
  judges: JudgeRef[];
}

export async function evaluationChoices(dataset: Dataset, job: Job): Promise<EvaluationChoices> {
  return { labels: await labelChoices(dataset, job), judges: judgeChoices(dataset) };
}

/** A view keeps earlier results, so a cell's name must tell its evaluation from the others. */
function cellFilters(
  dataset: Dataset,
  indexes: Uint32Array,
  cellOfStep: Uint8Array,
  evaluation: string,
): Record<CellName, string> {
  const filters = cellNames.map((cell, place) => {
    const name = `${cell.replace(/[A-Z]/, '-$&').toLowerCase()}s-${hash('sha256', evaluation).slice(0, 6)}`;
    return [
      cell,
      dataset.nameSteps(
        name,
        indexes.filter((_, at) => cellOfStep[at] === place),
      ),
    ];
  });
  return Object.fromEntries(filters) as Record<CellName, string>;
}

export async function evaluateDataset(
  dataset: Dataset,
  request: EvaluationRequest,
  job: Job,
): Promise<EvaluationReport> {
  const { corpus } = dataset;
  const human = await humanLabels(dataset, request.labels, job);
  const models = [];
  for (const ref of request.judges) models.push(await loadJudge(dataset, ref, job));
  const { questions } = await dataset.content(job);
  const columns = {
    stepStart: corpus.stepStart,
    sourceOf: (row: number) => corpus.sourceOf(row),
    questionOf: (row: number) => questions.at(row),
    labelled: human,
    models,
  };
  const { evaluation, leftOut, indexes, cells } = await judge(columns, request, job);
  const queued = human.queued.size && indexes.filter((index) => human.queued.has(index)).length;
  return {
    ...evaluation,
    labels: human.name,
    leftOut: { ...leftOut, disputed: human.disputed },
    notes: describeDetached(human.detached).concat(
      queued > 0
        ? [
            `${plural(queued, 'label comes', 'labels come')} from review queues, which favour low MC scores. These figures describe the labelled steps, not the data set.`,
          ]
        : [],
    ),
    filters: cells.map((cellOfStep, model) =>
      cellFilters(
        dataset,
        indexes,
        cellOfStep,
        JSON.stringify([request.labels, request.rule, request.judges, model]),
      ),
    ),
  };
}
