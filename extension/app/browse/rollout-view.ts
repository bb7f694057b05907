import type { Corpus } from '../../corpus/corpus';
import { rolloutId } from '../../corpus/identity';
import { binomialInterval } from '../../domain/beta';
import { bisScore } from '../../domain/bis';
import { disagreementOf } from '../../domain/disagreement';
import type { Job } from '../../domain/job';
import { isLowMc, isSampled } from '../../domain/mc';
import { isEmptyMark, type LabelEvent } from '../../domain/marks';
import type { McScore, RolloutId } from '../../domain/rollout';
import type { RolloutRef } from '../../protocol/calls/browse';
import type { RolloutView, StepView } from '../../protocol/views';
import type { Dataset } from '../dataset';
import { chosenScoreSet } from '../score-choice';
import { unlessProjectFails } from '../project-failure';
import { BlindReader } from './blind-reader';
import { shownScores } from './shown-scores';

function bisView(corpus: Corpus, row: number, alpha: number): RolloutView['bis'] {
  const value = corpus.bis(row, alpha);
  if (Number.isNaN(value)) return undefined;
  const { from, to } = corpus.sourceSpans[corpus.columns.source[row]];
  const source = corpus.columns.source.subarray(from, to);
  const { mixture, reliability } = corpus.terms.between(from, to);
  const own = row - from;
  const standing = { rank: 1, tied: 0, of: 0 };
  for (let other = 0; other < source.length; other++) {
    const theirs = source[other] === source[own] ? bisScore(mixture[other], reliability[other], alpha) : NaN;
    if (Number.isNaN(theirs)) continue;
    standing.of++;
    // Ties go by file order, as they do in a selection.
    if (theirs > value || (theirs === value && other < own)) standing.rank++;
    if (theirs === value && other !== own) standing.tied++;
  }
  return { value, mixture: mixture[own], reliability: reliability[own], alpha, ...standing };
}

function mcView(mc: McScore, cutoff: number): StepView['mc'] {
  const { correct, total } = mc;
  const interval =
    correct !== undefined && total && correct <= total ? binomialInterval(correct, total) : undefined;
  return { ...mc, sampled: isSampled(mc), low: isLowMc(mc.score, cutoff), interval };
}

/** Everyone's current marks on a rollout, or in a blind view the annotator's own. */
export function visibleMarks(dataset: Dataset, id: RolloutId, forceBlind = false): LabelEvent[] {
  if (forceBlind || dataset.options.blind) return new BlindReader(dataset).marks(id);
  const marks = unlessProjectFails(() => dataset.workbench.project.labels.marksOf(id)) ?? [];
  return marks.filter((mark) => !isEmptyMark(mark));
}

/** A rollout as a webview gets it: the blind view, and outside blind mode the scores and others' marks too. */
export function rolloutView(dataset: Dataset, row: number, forceBlind = false): RolloutView {
  const { corpus, workbench, options, shown } = dataset;
  const blindView = new BlindReader(dataset).view(row);
  if (forceBlind || options.blind) return blindView;

  const { id } = blindView;
  const { rollout } = shown.get(id);
  shown.withScores.add(id);
  const scores = unlessProjectFails(() => {
    const chosen = chosenScoreSet(dataset);
    return shownScores(dataset, row, id).map((entry) => ({
      ...entry,
      chosen: entry.set.key === chosen?.key,
    }));
  });
  const chosenScores = scores?.find((entry) => entry.chosen)?.scores;
  return {
    ...blindView,
    blind: false,
    marks: visibleMarks(dataset, id),
    steps: rollout.steps.map(({ text, mc, fileLabel, fileScore }, index) => {
      const model = chosenScores?.[index] ?? fileScore;
      const disagreement = disagreementOf(
        mc && isSampled(mc) ? mc.score : NaN,
        model ?? NaN,
        options.threshold,
      );
      return { text, fileLabel, model, disagreement, mc: mc && mcView(mc, workbench.settings.lowMcCutoff) };
    }),
    bis: bisView(corpus, row, workbench.settings.alpha),
    policyModel: rollout.policyModel,
    outcome: rollout.outcome,
    scores,
    threshold: options.threshold,
  };
}

/** Where a rollout is now. */
export async function findRow(
  dataset: Dataset,
  { id, row }: RolloutRef,
  job: Job,
): Promise<number | undefined> {
  const { corpus } = dataset;
  if (row !== undefined && row < corpus.rowCount && rolloutId(corpus.read(row)) === id) return row;
  return (await dataset.content(job)).ids.rowsOf(id).at(0);
}
