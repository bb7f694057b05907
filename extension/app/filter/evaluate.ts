import type { RowBatch } from '../../corpus/row-batch';
import { corpusWorkers } from '../../corpus/workers';
import { parseFilter, type Filter } from '../../domain/filter-syntax';
import type { Job } from '../../domain/job';
import type { Dataset } from '../dataset';
import { combine, indexesOf, negate, rowBits, type Mask } from './mask';
import { termFor } from './vocabulary';

export interface Matches {
  /** Ascending. */
  rows: Uint32Array;
  /** 1 for each step that matched, where the filter is about steps. */
  steps?: Uint8Array;
}

function leavesOf(filter: Filter): Filter[] {
  if (filter.kind === 'not') return leavesOf(filter.part);
  return 'parts' in filter ? filter.parts.flatMap(leavesOf) : [filter];
}

export function readsScoreSet(dataset: Dataset, text: string): boolean {
  return leavesOf(parseFilter(text)).some(
    (leaf) => leaf.kind === 'clause' && termFor(dataset, leaf).readsScoreSet,
  );
}

/** `onPartial` is offered the matches so far while a text search reads the files. */
export async function evaluateFilter(
  dataset: Dataset,
  text: string,
  job: Job,
  onPartial?: (soFar: () => Matches) => void,
): Promise<Matches> {
  const { corpus } = dataset;
  const filter = parseFilter(text);
  const leaves = leavesOf(filter);
  if (leaves.length === 0) return { rows: corpus.allRows() };

  const masks = new Map<Filter, Mask>();
  for (const leaf of leaves) {
    const mask = leaf.kind === 'clause' ? await termFor(dataset, leaf).match(dataset, leaf, job) : undefined;
    masks.set(leaf, mask ?? { level: 'row', bits: new Uint8Array(corpus.rowCount) });
  }
  const maskOf = (node: Filter): Mask => {
    if (node.kind === 'not') return negate(corpus, maskOf(node.part));
    if (!('parts' in node)) return masks.get(node) as Mask;
    return node.parts.map(maskOf).reduce((left, right) => combine(corpus, node.kind, left, right));
  };
  const matches = (node: Filter, rowsRead = corpus.rowCount): Matches => {
    const mask = maskOf(node);
    return {
      rows: indexesOf(rowBits(corpus, mask).subarray(0, rowsRead)),
      steps: mask.level === 'step' ? mask.bits : undefined,
    };
  };

  const searches = leaves.filter((leaf) => leaf.kind === 'text');
  if (searches.length === 0) return matches(filter);

  // Only the rows that the other terms leave need to be read.
  const others =
    filter.kind === 'and'
      ? filter.parts.filter((part) => leavesOf(part).every((leaf) => leaf.kind !== 'text'))
      : [];
  const candidates = others.length > 0 ? matches({ kind: 'and', parts: others }).rows : corpus.allRows();
  const texts = searches.map((search) => search.text);
  function* inputs(): Generator<{ batch: RowBatch; texts: string[] }> {
    for (const batch of corpus.batches(candidates)) yield { batch, texts };
  }
  for await (const [found, { batch }] of corpusWorkers.map('searchRows', inputs(), job.signal)) {
    searches.forEach((search, index) => {
      const { bits } = maskOf(search);
      batch.rows.forEach((row, at) => (bits[row] = found[index][at]));
    });
    const rowsRead = batch.rows[batch.rows.length - 1] + 1;
    job.report({ stage: 'Searching', done: rowsRead, total: corpus.rowCount });
    onPartial?.(() => matches(filter, rowsRead));
  }
  return matches(filter);
}
