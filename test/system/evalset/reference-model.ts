// What an eval set should conclude, from what people did. It has no events, times or files.

export type Label = 1 | 0 | -1;
export const steps = [0, 1, 2];

export interface Work {
  labels: (Label | null)[];
  skip?: string;
}

export const noWork = (): Work => ({ labels: steps.map(() => null) });
export const isDone = ({ labels, skip }: Work) => !!skip || !labels.includes(null);

export interface ModelSplit {
  name: string;
  annotator: string;
  rows: number[];
  sentBack: boolean;
  /** The notes that the annotator has been sent, and those of the present audit, by "row.step". */
  sent: Map<string, string>;
  drafted: Map<string, string>;
}

export class ReferenceModel {
  /** What the lead has of each annotator's work, by row. */
  readonly received: Record<string, Work[]> = {};
  readonly lead: Work[];
  readonly following = new Set<string>();

  constructor(
    rows: number,
    readonly splits: ModelSplit[],
  ) {
    this.lead = Array.from({ length: rows }, noWork);
    for (const { annotator } of splits) this.received[annotator] = Array.from({ length: rows }, noWork);
  }

  outcome(row: number, step: number): { state: string; label?: Label; majority?: Label } {
    const { skip, labels } = this.lead[row];
    if (skip) return { state: 'skipped' };
    if (labels[step] !== null) return { state: 'decided', label: labels[step] };
    const voting = this.splits.filter(
      (split) => split.rows.includes(row) && !this.received[split.annotator][row].skip,
    );
    const votes = voting.map(({ annotator }) => this.received[annotator][row].labels[step]);
    if (votes.length === 0 || votes.includes(null)) return { state: 'unlabelled' };
    if (voting.some(({ sentBack }) => sentBack)) return { state: 'sent back' };
    const share = (label: Label) => votes.filter((vote) => vote === label).length / votes.length;
    const majority = ([1, 0, -1] as const).find((label) => share(label) > 0.5);
    if (majority === undefined) return { state: 'disputed' };
    if (share(majority) === 1) return { state: 'agreed', label: majority };
    return this.following.has(`${row}.${step}`)
      ? { state: 'majority', label: majority }
      : { state: 'disputed', majority };
  }

  get outcomes() {
    return this.lead.map((_, row) => steps.map((step) => this.outcome(row, step)));
  }

  get exported() {
    return this.outcomes
      .map((row) => row.map(({ label }) => label))
      .filter((row) => !row.includes(undefined));
  }

  settleByMajority() {
    this.outcomes.forEach((outcomes, row) =>
      outcomes.forEach(
        ({ majority }, step) => majority !== undefined && this.following.add(`${row}.${step}`),
      ),
    );
  }

  mayAccept({ annotator, rows }: ModelSplit, sample: number[]) {
    const work = this.received[annotator];
    return (sample.every((row) => work[row].skip) ? rows : sample).every((row) => isDone(work[row]));
  }

  goldAccuracy(annotator: string, goldRows: number[]) {
    const pairs = goldRows
      .filter((row) => !this.lead[row].skip && !this.received[annotator][row].skip)
      .flatMap((row) =>
        steps.map((step) => [this.lead[row].labels[step], this.received[annotator][row].labels[step]]),
      )
      .filter((pair) => !pair.includes(null));
    return { right: pairs.filter(([answer, vote]) => answer === vote).length, of: pairs.length };
  }
}
