import type { RowTerms } from '../../corpus/row-terms';
import { describeRanking, methodRules, methods, type Ranking } from '../../domain/selection';
import type { TableOne } from '../../domain/table-one';
import type { Distribution, Overlap, SelectionPreview } from '../../protocol/calls/select';
import { indexesOf } from '../filter/mask';
import type { Pool } from './pool';
import { rowsBetween } from './row-places';
import { countsOf, leftOutOf, scoreAtCut, selectFrom, type Selection } from './selection';
import { rowTotals, tableOne } from './tally';

const figureBins = 20;
const figureTerms = { reliability: 1, mixture: 0.25 };

/** The last bin holds the maximum too. The small shift keeps a value such as 0.15 out of the bin below. */
function binOf(value: number, max: number, bins: number): number {
  return Math.max(0, Math.min(bins - 1, Math.floor((value / max) * bins + 1e-9)));
}

function histogram(values: Float64Array, rows: Uint32Array, max: number): number[] {
  const counts = new Uint32Array(figureBins);
  for (let at = 0; at < rows.length; at++) {
    const value = values[rows[at]];
    if (!Number.isNaN(value)) counts[binOf(value, max, figureBins)]++;
  }
  return [...counts];
}

export function overlapOf(kept: Uint8Array, other: Uint8Array): Overlap {
  let [here, there, both] = [0, 0, 0];
  for (let row = 0; row < kept.length; row++) {
    here += kept[row];
    there += other[row];
    both += kept[row] & other[row];
  }
  return { both, onlyHere: here - both, onlyThere: there - both };
}

/** Previews selections from one pool, keeping what a change of α or of the method leaves as it is. */
export class Previewer {
  private readonly selections = new Map<
    string,
    { selection: Selection; rows: Uint32Array; table: TableOne }
  >();
  private readonly full: { rows: Uint32Array; table: TableOne; sources?: TableOne[] };
  private readonly terms: RowTerms;
  private readonly fullFigure: Record<keyof typeof figureTerms, number[]>;

  constructor(
    readonly pool: Pool,
    readonly words?: Uint32Array,
  ) {
    const rows = indexesOf(pool.eligible);
    this.full = { rows, table: this.tableOf(rows) };
    this.terms = pool.terms.between();
    this.fullFigure = {
      reliability: histogram(this.terms.reliability, rows, figureTerms.reliability),
      mixture: histogram(this.terms.mixture, rows, figureTerms.mixture),
    };
  }

  select(ranking: Ranking): { selection: Selection; rows: Uint32Array; table: TableOne } {
    const key = describeRanking(ranking) + ranking.ratio + ranking.seed;
    let found = this.selections.get(key);
    if (!found) {
      const selection = selectFrom(this.pool, ranking);
      const rows = indexesOf(selection.kept);
      found = { selection, rows, table: this.tableOf(rows) };
    }
    // The oldest comes first.
    this.selections.delete(key);
    this.selections.set(key, found);
    if (this.selections.size > methods.length + 1) this.selections.delete([...this.selections.keys()][0]);
    return found;
  }

  preview(ranking: Ranking): SelectionPreview {
    const { pool, full } = this;
    const { selection, rows } = this.select(ranking);
    const within = (list: Uint32Array): TableOne[] =>
      selection.cuts.map(({ from, to }) => this.tableOf(rowsBetween(list, from, to)));
    const [before, after] = [(full.sources ??= within(full.rows)), within(rows)];
    const others = methods.filter(
      (method) => method !== ranking.method && (pool.corpus.hasMc || !methodRules[method].needsMc),
    );
    const distribution = (term: keyof typeof figureTerms): Distribution => ({
      max: figureTerms[term],
      all: this.fullFigure[term],
      subset: histogram(this.terms[term], rows, figureTerms[term]),
    });
    return {
      sources: selection.cuts.map((cut, at) => {
        const { name, ranked, tied, tiedKept } = cut;
        return {
          name,
          ranked,
          tied,
          tiedKept,
          scoreAtCut: scoreAtCut(ranking, cut),
          all: before[at],
          kept: after[at],
        };
      }),
      full: full.table,
      subsets: [ranking.method, ...others].map((method) => {
        const other = this.select({ ...ranking, method });
        const name = describeRanking({ ...ranking, method });
        return { method, name, ...other.table, overlap: overlapOf(selection.kept, other.selection.kept) };
      }),
      reliability: distribution('reliability'),
      mixture: distribution('mixture'),
      leftOut: countsOf(leftOutOf(selection)),
      notes: pool.notes,
    };
  }

  private tableOf(rows: Uint32Array): TableOne {
    return tableOne(rowTotals(this.pool.corpus, this.pool.scores), rows, this.words);
  }
}
