import { crc32 } from 'node:zlib';
import type { Corpus } from '../../corpus/corpus';
import { UserError } from '../../domain/errors';
import type { CauseCount } from '../../domain/export-report';
import type { Job } from '../../domain/job';
import { seededRandom } from '../../domain/random';
import { methodRules, type Ranking, type SelectionSpec } from '../../domain/selection';
import { keepTopShare, type Cut } from '../../domain/top-share';
import type { Dataset } from '../dataset';
import { findPool, type Pool, type RowsWithCause } from './pool';

/** The rows from `from` up to `to`. */
export interface Source {
  name: string;
  from: number;
  to: number;
}

export interface Selection {
  pool: Pool;
  /** Absent where every rollout of the pool is kept, as in a conversion. */
  ranking?: Ranking;
  /** 1 for each row that is kept. */
  kept: Uint8Array;
  cuts: (Source & Cut)[];
}

/** Each file is one source, but the shards of one split are one together. */
function sourcesOf({ files }: Corpus): Source[] {
  const sources: Source[] = [];
  for (const { name, firstRow, rowCount } of files) {
    const last = sources.at(-1);
    if (last?.name === name) last.to += rowCount;
    else sources.push({ name, from: firstRow, to: firstRow + rowCount });
  }
  return sources;
}

const lastDraws = new WeakMap<Corpus, { seed: number; draws: Float64Array }[]>();

/** A row's draw depends on its source's name and its place there, so other sources and the ratio do not move it. */
function drawsOf(corpus: Corpus, seed: number): Float64Array {
  const recent = lastDraws.get(corpus) ?? [];
  const known = recent.find((entry) => entry.seed === seed);
  if (known) return known.draws;
  const draws = new Float64Array(corpus.rowCount);
  for (const { name, from, to } of sourcesOf(corpus)) {
    const random = seededRandom(crc32(name, seed) | 0);
    for (let row = from; row < to; row++) draws[row] = random();
  }
  lastDraws.set(corpus, [{ seed, draws }, ...recent.slice(0, 1)]);
  return draws;
}

/** Where there are scores, the random baseline draws from the same rollouts as the other methods. */
function needsScores({ corpus }: Pool, { method }: Ranking): boolean {
  return methodRules[method].needsMc || corpus.hasMc;
}

/** The highest key is kept first, and NaN is not ranked. */
function keysOf(pool: Pool, ranking: Ranking, { from, to }: Source): Float64Array {
  const terms = pool.terms.onceBetween(from, to);
  const { eligible, corpus } = pool;
  const keys = methodRules[ranking.method].keys(terms, ranking, (seed) =>
    drawsOf(corpus, seed).subarray(from, to),
  );
  const { meanMc } = terms;
  const scoreNeeded = needsScores(pool, ranking);
  for (let at = 0; at < keys.length; at++) {
    if (eligible[from + at] === 0 || (scoreNeeded && Number.isNaN(meanMc[at]))) keys[at] = NaN;
  }
  return keys;
}

export function selectFrom(pool: Pool, { method, ratio, alpha, seed }: Ranking): Selection {
  const { corpus } = pool;
  if (methodRules[method].needsMc && !corpus.hasMc && !pool.overridden) {
    const formats = [...new Set(corpus.files.flatMap((file) => file.formats))].join(', ');
    throw new UserError(
      `${methodRules[method].name} selection needs MC scores, and this data set (${formats}) has none. Only the random method works without them.`,
    );
  }
  const ranking = { method, ratio, alpha, seed };
  const kept = new Uint8Array(corpus.rowCount);
  const cuts = sourcesOf(corpus).map((source) => {
    const { from, to } = source;
    const tieKeys = seed === undefined ? undefined : drawsOf(corpus, seed).subarray(from, to);
    return {
      ...source,
      ...keepTopShare(keysOf(pool, ranking, source), ratio, kept.subarray(from, to), tieKeys),
    };
  });
  return { pool, ranking, kept, cuts };
}

export async function selectRows(dataset: Dataset, spec: SelectionSpec, job: Job): Promise<Selection> {
  return selectFrom(await findPool(dataset, spec, job), spec);
}

export function wholePool(pool: Pool): Selection {
  return { pool, kept: pool.eligible, cuts: [] };
}

/** The score of the last rollout kept, for the methods that rank by one. */
export function scoreAtCut({ method }: Ranking, { key }: Cut): number | undefined {
  return Number.isNaN(key) ? undefined : methodRules[method].scoreOf?.(key);
}

/** The rows that were not ranked, by cause. */
export function leftOutOf({ pool, ranking, cuts }: Selection): RowsWithCause[] {
  const unscored: number[] = [];
  for (const { from, to, ranked } of ranking && needsScores(pool, ranking) ? cuts : []) {
    if (ranked === to - from) continue;
    const { meanMc } = pool.terms.onceBetween(from, to);
    for (let row = from; row < to; row++)
      if (pool.eligible[row] === 1 && Number.isNaN(meanMc[row - from])) unscored.push(row);
  }
  if (unscored.length === 0) return pool.leftOut;
  return [...pool.leftOut, { cause: 'without any MC score', rows: Uint32Array.from(unscored) }];
}

export function countsOf(causes: RowsWithCause[]): CauseCount[] {
  return causes.map(({ cause, rows }) => ({ cause, count: rows.length }));
}

/** 1 for each row that has the score at its source's cut, kept or not. */
export function tiedRows({ pool, ranking, cuts }: Selection): Uint8Array {
  const tied = new Uint8Array(pool.corpus.rowCount);
  for (const cut of cuts) {
    if (ranking)
      keysOf(pool, ranking, cut).forEach((key, at) => (tied[cut.from + at] = Number(key === cut.key)));
  }
  return tied;
}
