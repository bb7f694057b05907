import type { TokenGrid } from '../images/patches';

export interface Prompt {
  /** Token ids. A negative number stands for a whole image, and equal images have equal numbers. */
  items: number[];
  /** For each step, the index of the item at which its score is read. */
  reads: number[];
}

export type GridOf = (item: number) => TokenGrid;

/** Prompts merged on their common prefixes, and listed depth first. */
export interface TokenTrie {
  items: number[];
  /** For each token, the last token below it. */
  last: number[];
  /** Time, row and column of each token, as in its own prompt. */
  positions: number[][];
  /** The tokens to read, prompt after prompt. */
  reads: number[];
}

export interface PassCosts {
  /** What starting a pass costs, in tokens. */
  overhead: number;
  /** The length at which attention costs as much as everything else. */
  breakEven: number;
  maxTokens: number;
}

function sharedItems(a: number[], b: number[]): number {
  let count = 0;
  while (count < a.length && a[count] === b[count]) count++;
  return count;
}

export function countTokens(items: number[], gridOf: GridOf, from = 0): number {
  let tokens = 0;
  for (let at = from; at < items.length; at++) {
    tokens += items[at] < 0 ? gridOf(items[at]).rows * gridOf(items[at]).columns : 1;
  }
  return tokens;
}

/** Sorts prompts so that those with a common prefix are neighbours, and cuts the list into the cheapest passes. */
export function planPasses<P extends Prompt>(prompts: P[], gridOf: GridOf, costs: PassCosts): P[][] {
  const sorted = prompts.toSorted(({ items: a }, { items: b }) => {
    const at = sharedItems(a, b);
    return at < a.length && at < b.length ? a[at] - b[at] : a.length - b.length;
  });
  const added = sorted.map(({ items }, at) =>
    countTokens(items, gridOf, sharedItems(items, sorted[at - 1]?.items ?? [])),
  );
  // The cheapest way to run everything from each prompt on, and where its first pass ends.
  const best = [...sorted.map(() => ({ cost: Infinity, end: 0 })), { cost: 0, end: 0 }];
  for (let start = sorted.length - 1; start >= 0; start--) {
    let tokens = countTokens(sorted[start].items, gridOf);
    for (let end = start + 1; end <= sorted.length; tokens += added[end++]) {
      if (tokens > costs.maxTokens && end > start + 1) break;
      const cost = costs.overhead + tokens + tokens ** 2 / costs.breakEven + best[end].cost;
      if (cost < best[start].cost) best[start] = { cost, end };
    }
  }
  const passes: P[][] = [];
  for (let start = 0; start < sorted.length; start = best[start].end)
    passes.push(sorted.slice(start, best[start].end));
  return passes;
}

/** With `spatial`, an image's tokens are placed by row and column, as Qwen's vision models place them. */
export function buildTrie(prompts: Prompt[], gridOf: GridOf, spatial: boolean): TokenTrie {
  const trie: TokenTrie = { items: [], last: [], positions: [[], [], []], reads: [] };
  const { last, positions } = trie;
  const path: { start: number; end: number; nextPosition: number }[] = [];
  const closeBelow = (depth: number): void => {
    for (const { start, end } of path.splice(depth)) last.fill(last.length - 1, start, end);
  };
  const addToken = (time: number, row = time, column = time): void => {
    last.push(0);
    positions[0].push(time);
    positions[1].push(row);
    positions[2].push(column);
  };
  prompts.forEach(({ items, reads }, index) => {
    closeBelow(sharedItems(items, prompts[index - 1]?.items ?? []));
    for (const item of items.slice(path.length)) {
      const position = path.at(-1)?.nextPosition ?? 0;
      const start = last.length;
      const { rows, columns } = item < 0 ? gridOf(item) : { rows: 1, columns: 1 };
      for (let at = 0; at < rows * columns; at++) {
        if (spatial) addToken(position, position + Math.floor(at / columns), position + (at % columns));
        else addToken(position + at);
      }
      trie.items.push(item);
      path.push({
        start,
        end: last.length,
        nextPosition: position + (spatial ? Math.max(rows, columns) : rows * columns),
      });
    }
    for (const read of reads) trie.reads.push(path[read].end - 1);
  });
  closeBelow(0);
  return trie;
}
