import { setImmediate as nextTurn } from 'node:timers/promises';
import { candidateFlags } from '../../corpus/candidate-facts';
import { hasNumber } from '../../corpus/columns';
import { aggregateScores, type Candidate } from '../../domain/best-of-n';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { setNamed } from '../../domain/score-set-names';
import type { ScoreSource } from '../../protocol/calls/best-of-n';
import type { Dataset } from '../dataset';
import { modelColumns } from '../model-scores';
import { unlessProjectFails } from '../project-failure';
import { offeredScoreSets, scoreSetInUse } from '../score-choice';
import { candidateGroups } from './candidate-groups';

type RowCandidate = Candidate & { row: number; judgedByFile: boolean };
type StepScores = ScoreSource & { scores: Float64Array };

/** Why a question is left out whole: dropping only some of its candidates would bias the choice. */
type Lack = 'unscored' | 'unjudged';

const candidatesBetweenPauses = 5000;

/** The step scores that this data set has, the likeliest choice first. */
async function scoreSources(
  dataset: Dataset,
  fileScores: Float64Array | undefined,
  job: Job,
): Promise<StepScores[]> {
  const sets = unlessProjectFails(() => dataset.workbench.project.scores.sets()) ?? [];
  const sources = fileScores ? [{ key: 'file', name: "The file's scores", scores: fileScores }] : [];
  for (const { key, name } of sets) {
    const source = { key, name, scores: (await modelColumns(dataset, key, job)).score };
    if (key === dataset.options.scoreSet) sources.unshift(source);
    else sources.push(source);
  }
  sources.push({
    key: 'mc',
    name: 'MC scores (these know the reference answer)',
    scores: dataset.corpus.columns.score,
  });
  return sources.filter(({ scores }) => hasNumber(scores));
}

function chooseSource(sources: StepScores[], wanted: string | undefined): StepScores {
  if (sources.length === 0)
    throw new UserError(
      'There are no step scores to rank by. Score the rollouts with a model, or import scores.',
    );
  const source = wanted === undefined ? sources[0] : setNamed(sources, wanted);
  if (source) return source;
  const choices = sources.map(({ key, name }) => `"${key === 'file' || key === 'mc' ? key : name}"`);
  throw new UserError(`This data set has no scores called "${wanted}". It has ${choices.join(', ')}.`);
}

/** For callers that show no list to choose from. The file's own scores are the default where it has any. */
export async function checkDefaultIsClear(dataset: Dataset, job: Job): Promise<void> {
  const { fileScores } = await candidateGroups(dataset.corpus).get(job);
  if ((fileScores && hasNumber(fileScores)) || !unlessProjectFails(() => offeredScoreSets(dataset))) return;
  await scoreSetInUse(dataset, job);
}

export interface Contest {
  source: StepScores;
  sources: ScoreSource[];
  /** In file order, for the question that begins at this row. */
  candidatesFrom: (first: number) => RowCandidate[] | Lack;
  /** Visits each question that takes part, and counts the others. */
  forEachQuestion: (visit: (candidates: RowCandidate[]) => void) => Promise<Record<Lack, number>>;
}

/** Rollouts grouped by question, judged and scored. */
export async function contestOf(dataset: Dataset, wanted: string | undefined, job: Job): Promise<Contest> {
  const { stepStart } = dataset.corpus;
  const { flags, votes, fileScores, firsts, next } = await candidateGroups(dataset.corpus).get(job);
  const sources = await scoreSources(dataset, fileScores, job);
  const source = chooseSource(sources, wanted);

  function candidatesFrom(first: number): RowCandidate[] | Lack {
    const candidates: RowCandidate[] = [];
    let unscored = false;
    let row = first;
    do {
      if (!(flags[row] & candidateFlags.judged)) return 'unjudged';
      const scores = aggregateScores(source.scores, stepStart[row], stepStart[row + 1]);
      if (!scores) unscored = true;
      else
        candidates.push({
          row,
          scores,
          right: !!(flags[row] & candidateFlags.right),
          judgedByFile: !!(flags[row] & candidateFlags.judgedByFile),
          vote: Number.isNaN(votes[row]) ? undefined : votes[row],
        });
    } while ((row = next[row]) > 0);
    return unscored ? 'unscored' : candidates;
  }

  async function forEachQuestion(visit: (candidates: RowCandidate[]) => void): Promise<Record<Lack, number>> {
    const leftOut = { unscored: 0, unjudged: 0 };
    for (let at = 0; at < firsts.length; await nextTurn()) {
      job.signal.throwIfAborted();
      for (let taken = 0; taken < candidatesBetweenPauses && at < firsts.length; at++) {
        const candidates = candidatesFrom(firsts[at]);
        if (typeof candidates === 'string') leftOut[candidates]++;
        else visit(candidates);
        taken += typeof candidates === 'string' ? 1 : candidates.length;
      }
    }
    return leftOut;
  }
  return {
    source,
    sources: sources.map(({ key, name }) => ({ key, name })),
    candidatesFrom,
    forEachQuestion,
  };
}
