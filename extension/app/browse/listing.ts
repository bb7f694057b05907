import { rolloutId } from '../../corpus/identity';
import { disagreementOf } from '../../domain/disagreement';
import { unwatchedJob, type Job } from '../../domain/job';
import { isLowMc } from '../../domain/mc';
import { sortRowsByKey } from '../../domain/ordering';
import type { ListItem } from '../../protocol/views';
import type { Dataset } from '../dataset';
import { evaluateFilter, type Matches } from '../filter/evaluate';
import { sortFor } from '../filter/vocabulary';
import { chosenScoreSet } from '../score-choice';
import { BlindReader } from './blind-reader';
import { shownScores } from './shown-scores';
import { unlessProjectFails } from '../project-failure';

const partialMilliseconds = 300;
let lastToken = 0;

/** The rows that one filter and sort gave. It does not follow later labels, so rows never move under the user. */
export class Listing {
  rows: Uint32Array = new Uint32Array();
  token = ++lastToken;
  complete = false;
  /** Settles when there is something to show. */
  readonly started: Promise<void>;
  private steps?: Uint8Array;
  private failure?: Error;
  private readonly controller = new AbortController();

  constructor(
    readonly dataset: Dataset,
    readonly filter: string,
    sort: string,
    /** Called when a text search has found more. */
    onGrowth: () => void,
  ) {
    this.started = new Promise((resolve) => {
      let shown = false;
      const show = (): void => {
        if (shown) onGrowth();
        shown = true;
        resolve();
      };
      this.fill(sort, { ...unwatchedJob, signal: this.controller.signal }, show).catch((error: Error) => {
        this.failure = error;
        if (!shown || !this.controller.signal.aborted) show();
      });
    });
  }

  throwIfFailed(): void {
    if (this.failure) throw this.failure;
  }

  cancel(): void {
    this.controller.abort();
  }

  /** The steps of a row that made the filter match. */
  matchedSteps(row: number): number[] {
    const { stepStart } = this.dataset.corpus;
    return [...(this.steps?.subarray(stepStart[row], stepStart[row + 1]) ?? [])].flatMap((bit, step) =>
      bit ? [step] : [],
    );
  }

  page(start: number, count: number): ListItem[] {
    const { dataset } = this;
    const rows = [...this.rows.subarray(start, start + count)];
    if (dataset.options.blind) return rows.map((row) => new BlindReader(dataset).listItem(row));
    const scoreSet = unlessProjectFails(() => chosenScoreSet(dataset));
    return rows.map((row) => scoredListItem(dataset, row, scoreSet?.key));
  }

  private async fill(sort: string, job: Job, show: () => void): Promise<void> {
    const keyOf = await sortFor(this.dataset, sort).key?.(this.dataset, job);
    const take = ({ rows, steps }: Matches): void => {
      this.rows = keyOf ? sortRowsByKey(rows, keyOf) : rows;
      this.steps = steps;
      this.token = ++lastToken;
    };
    let due = 0;
    take(
      await evaluateFilter(this.dataset, this.filter, job, (soFar) => {
        if (Date.now() < due) return;
        take(soFar());
        due = Date.now() + partialMilliseconds;
        show();
      }),
    );
    this.complete = true;
    show();
  }
}

function scoredListItem(dataset: Dataset, row: number, scoreSet?: string): ListItem {
  const { corpus, workbench, options } = dataset;
  const { settings } = workbench;
  const rollout = corpus.read(row);
  const id = rolloutId(rollout);
  const item = new BlindReader(dataset).listItem(row, rollout, id);
  const bis = corpus.bis(row, settings.alpha);
  if (Number.isNaN(bis))
    return { ...item, fileLabels: rollout.steps.map(({ fileLabel }) => fileLabel ?? null) };
  const mc = rollout.steps.map((_, step) => corpus.measuredMc(corpus.stepStart[row] + step));
  const model =
    scoreSet === undefined
      ? undefined
      : shownScores(dataset, row, id).find(({ set }) => set.key === scoreSet)?.scores;
  return {
    ...item,
    bis,
    mc: mc.map((score) => (Number.isNaN(score) ? null : score)),
    lowMc: mc.filter((score) => isLowMc(score, settings.lowMcCutoff)).length,
    disagreements: mc.filter((score, step) => disagreementOf(score, model?.[step] ?? NaN, options.threshold))
      .length,
  };
}
