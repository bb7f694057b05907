import { answerOf } from '../../corpus/candidate-facts';
import { questionKey, rolloutId } from '../../corpus/identity';
import { majorityChoice, ranked, type Aggregate } from '../../domain/best-of-n';
import type { Job } from '../../domain/job';
import type { RankedQuestion } from '../../protocol/calls/best-of-n';
import type { Dataset } from '../dataset';
import { unlessProjectFails } from '../project-failure';
import { contestOf, type Contest } from './contest';

const lastListed = new WeakMap<Dataset, { key: string; questions: number[] }>();

/** The first row of each question, or of those where `missedBy` chooses a wrong candidate over a right one. It is kept for paging. */
async function listQuestions(dataset: Dataset, contest: Contest, missedBy?: Aggregate): Promise<number[]> {
  const revision = unlessProjectFails(() => dataset.workbench.project.scores.revision());
  const key = JSON.stringify([contest.source.key, revision, missedBy]);
  const kept = lastListed.get(dataset);
  if (kept?.key === key) return kept.questions;
  const questions: number[] = [];
  await contest.forEachQuestion((all) => {
    if (!missedBy || (all.some(({ right }) => right) && !ranked(all, missedBy)[0].right))
      questions.push(all[0].row);
  });
  lastListed.set(dataset, { key, questions });
  return questions;
}

/** One question's candidates, best first. */
export async function rankQuestion(
  dataset: Dataset,
  view: { scores?: string; aggregate: Aggregate; missed: boolean; position: number; limit: number },
  job: Job,
): Promise<RankedQuestion> {
  const { corpus } = dataset;
  const contest = await contestOf(dataset, view.scores, job);
  const { source } = contest;
  const listed = await listQuestions(dataset, contest, view.missed ? view.aggregate : undefined);
  const of = listed.length;
  const all = of === 0 ? undefined : contest.candidatesFrom(listed[Math.min(view.position, of - 1)]);
  if (typeof all !== 'object') return { of };
  const winningVote = majorityChoice(all)?.vote;
  const { question, answer: reference, images } = corpus.read(all[0].row);
  const candidates = ranked(all, view.aggregate)
    .slice(0, view.limit)
    .map((candidate) => {
      const { row, right, scores, vote } = candidate;
      const rollout = corpus.read(row);
      const id = rolloutId(rollout);
      dataset.shown.add(id, { rollout, file: corpus.fileOf(row) });
      dataset.shown.withScores.add(id);
      const steps = rollout.steps.map(({ text }, step) => {
        const score = source.scores[corpus.stepStart[row] + step];
        return { text, score: Number.isNaN(score) ? undefined : score };
      });
      const majority = vote !== undefined && vote === winningVote;
      return {
        id,
        row,
        right,
        scores,
        steps,
        majority,
        number: all.indexOf(candidate) + 1,
        answer: answerOf(rollout),
      };
    });
  const filter = `question:${questionKey({ question, images })}`;
  const right = all.filter((candidate) => candidate.right).length;
  return {
    of,
    shown: {
      question,
      reference,
      images,
      file: corpus.fileOf(all[0].row).path,
      filter,
      count: all.length,
      right,
      candidates,
    },
  };
}
