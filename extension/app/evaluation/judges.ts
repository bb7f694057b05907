import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { setNamed } from '../../domain/score-set-names';
import type { Choice } from '../../protocol/calls/evaluation';
import type { Dataset } from '../dataset';
import { modelColumns } from '../model-scores';
import { chosenScoreSet, offeredScoreSets, scoreSetInUse } from '../score-choice';
import type { Judge } from './judging';

/** `mc`, `mc-label`, a stored score set's key or name, or a file of scores. */
export type JudgeRef = string | { file: string };

const mcJudges = [
  { id: 'mc-label', name: 'MC label (k > 0)' },
  { id: 'mc', name: 'MC score' },
];

/** The score set that the editor shows comes first. */
export function judgeChoices(dataset: Dataset): Choice[] {
  const chosen = chosenScoreSet(dataset);
  const others = offeredScoreSets(dataset).filter(({ key }) => key !== chosen?.key);
  const sets = [chosen ?? [], others].flat().map(({ key, name }) => ({ id: key, name }));
  return [...sets, ...(dataset.corpus.hasMc ? mcJudges : [])];
}

export async function defaultJudge(dataset: Dataset, job: Job): Promise<string> {
  const first = (await scoreSetInUse(dataset, job))?.key ?? (dataset.corpus.hasMc && mcJudges[0].id);
  if (!first)
    throw new UserError(
      'There are no scores to judge. Score the rollouts with a model, or name a file of scores.',
    );
  return first;
}

async function fileJudge(dataset: Dataset, file: string, job: Job): Promise<Judge> {
  const { corpus } = dataset;
  const { readScoreFiles } = await import('../scoring/score-reading');
  const sets = await readScoreFiles([file], dataset, job, { skipUnmatched: true });
  if (sets.length > 1)
    throw new UserError(`${file} holds ${sets.length} score sets. Import it, and name one of them.`);
  const { rowResults } = await import('../scoring/score-files');
  const rows = corpus.allRows();
  const { resultOf } = await rowResults(dataset, sets[0], rows, job);
  const scores = new Float64Array(corpus.stepCount).fill(NaN);
  for (const row of rows) scores.set(resultOf(row)?.scores ?? [], corpus.stepStart[row]);
  return { name: sets[0].set.name, scoreOf: (step) => scores[step] };
}

async function storedJudge(dataset: Dataset, id: string, job: Job): Promise<Judge> {
  const sets = dataset.workbench.project.scores.sets();
  const found = setNamed(sets, id);
  if (!found) {
    const known = [...sets.map(({ name }) => `"${name}"`), ...mcJudges.map((each) => each.id)].join(', ');
    throw new UserError(`There is no score set or file "${id}". The score sets are ${known}.`);
  }
  const { score } = await modelColumns(dataset, found.key, job);
  return { name: found.name, scoreOf: (step) => score[step] };
}

export async function loadJudge(dataset: Dataset, ref: JudgeRef, job: Job): Promise<Judge> {
  if (typeof ref !== 'string') return fileJudge(dataset, ref.file, job);
  const mc = mcJudges.find(({ id }) => id === ref);
  if (!mc) return storedJudge(dataset, ref, job);
  const { corpus } = dataset;
  const score = (step: number): number => corpus.measuredMc(step);
  return { name: mc.name, scoreOf: ref === 'mc' ? score : (step) => Math.sign(Math.max(0, score(step))) };
}
