import { setImmediate as nextTurn } from 'node:timers/promises';
import { candidateFlags, type CandidateFacts } from '../../corpus/candidate-facts';
import { corpusWorkers } from '../../corpus/workers';
import { aggregateScores, type Candidate } from '../../domain/best-of-n';
import { UserError } from '../../domain/errors';
import { unwatchedJob, type Job } from '../../domain/job';
import type { ScoreSource } from '../../protocol/calls/best-of-n';
import { unlessProjectFails } from '../project-failure';
import type { Dataset } from '../dataset';
import { modelColumns } from '../model-scores';
import { SharedWork } from '../shared-work';

interface Facts extends CandidateFacts {
  /** The rows of each question, in file order. */
  groups: number[][];
}

type RowCandidate = Candidate & { row: number };

const factsByDataset = new WeakMap<Dataset, SharedWork<Facts>>();
const candidatesBetweenPauses = 2000;

async function readFacts(dataset: Dataset, job: Job): Promise<Facts> {
  const { corpus } = dataset;
  const { questions } = await dataset.content(job);
  const flags = new Uint8Array(corpus.rowCount);
  const fileScores = new Float64Array(corpus.stepCount);
  const votes: Facts['votes'] = [];
  const groups = new Map<number, number[]>();
  for await (const [part, { rows }] of corpusWorkers.map(
    'describeCandidates',
    corpus.batches(corpus.allRows()),
    job.signal,
  )) {
    flags.set(part.flags, rows[0]);
    fileScores.set(part.fileScores, corpus.stepStart[rows[0]]);
    rows.forEach((row, at) => {
      votes[row] = part.votes[at];
      // Two files may hold two policies' candidates for one question, which do not compete.
      const key = questions.firstLike(row) * corpus.sources.length + corpus.columns.source[row];
      if (groups.get(key)?.push(row) === undefined) groups.set(key, [row]);
    });
    job.report({ stage: 'Checking answers', done: votes.length, total: corpus.rowCount });
  }
  return { flags, fileScores, votes, groups: [...groups.values()] };
}

function factsOf(dataset: Dataset, job: Job): Promise<Facts> {
  const work =
    factsByDataset.get(dataset) ??
    new SharedWork((shared) => readFacts(dataset, shared), unwatchedJob.signal);
  factsByDataset.set(dataset, work);
  return work.get(job);
}

/** The step scores that this data set has, the likeliest choice first. */
async function scoreSources(
  dataset: Dataset,
  facts: Facts,
  job: Job,
): Promise<(ScoreSource & { scores: Float64Array })[]> {
  const sets = unlessProjectFails(() => dataset.workbench.project.scores.sets()) ?? [];
  const sources = [{ key: 'file', name: "The file's scores", scores: facts.fileScores }];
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
  return sources.filter(({ scores }) => scores.some((score) => !Number.isNaN(score)));
}

export interface Contest {
  facts: Facts;
  source: ScoreSource & { scores: Float64Array };
  sources: ScoreSource[];
  leftOut: { unscored: number; unjudged: number };
  questions: () => AsyncGenerator<RowCandidate[][]>;
  candidatesOf: (rows: number[]) => RowCandidate[][];
}

/** Rollouts grouped by question, judged and scored. `leftOut` fills as the questions are gone through. */
export async function contestOf(dataset: Dataset, wanted: string | undefined, job: Job): Promise<Contest> {
  const { stepStart } = dataset.corpus;
  const facts = await factsOf(dataset, job);
  const sources = await scoreSources(dataset, facts, job);
  if (sources.length === 0)
    throw new UserError(
      'There are no step scores to rank by. Score the rollouts with a model, or import scores.',
    );
  const source = sources.find(({ key, name }) => wanted === undefined || wanted === key || wanted === name);
  if (!source) {
    const choices = sources.map(({ key, name }) => `"${key === 'file' || key === 'mc' ? key : name}"`);
    throw new UserError(`This data set has no scores called "${wanted}". It has ${choices.join(', ')}.`);
  }
  const { scores: stepScores } = source;
  const leftOut = { unscored: 0, unjudged: 0 };

  /** Nothing where the question is left out: dropping only some of its candidates would bias the choice. */
  function candidatesOf(rows: number[]): RowCandidate[][] {
    const scores = rows.map((row) =>
      aggregateScores(stepScores.subarray(stepStart[row], stepStart[row + 1])),
    );
    const lack = rows.some((row) => !(facts.flags[row] & candidateFlags.judged))
      ? 'unjudged'
      : scores.includes(undefined) && 'unscored';
    if (lack) leftOut[lack]++;
    const candidate = (row: number, at: number): RowCandidate => ({
      row,
      right: !!(facts.flags[row] & candidateFlags.right),
      vote: facts.votes[row],
      scores: scores[at] as Candidate['scores'],
    });
    return lack ? [] : [rows.map(candidate)];
  }
  async function* questions(): AsyncGenerator<RowCandidate[][]> {
    for (let at = 0; at < facts.groups.length; await nextTurn()) {
      job.signal.throwIfAborted();
      const some = [];
      for (let taken = 0; taken < candidatesBetweenPauses && at < facts.groups.length; at++) {
        taken += facts.groups[at].length;
        some.push(...candidatesOf(facts.groups[at]));
      }
      yield some;
    }
  }
  return {
    facts,
    source,
    sources: sources.map(({ key, name }) => ({ key, name })),
    leftOut,
    questions,
    candidatesOf,
  };
}
