import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { version as toolVersion } from '../../../package.json';
import type { Corpus, CorpusFile } from '../../corpus/corpus';
import { fingerprintOf } from '../../corpus/fingerprint';
import { rangesOf } from '../../corpus/indexing';
import type { BadLine } from '../../corpus/segment';
import { corpusWorkers } from '../../corpus/workers';
import type { ExportOptions } from '../../domain/export-options';
import { manifestKind } from '../../domain/export-sidecars';
import type { Job } from '../../domain/job';
import type { Pool, RowsWithCause } from './pool';
import { placeList, placeOf, rowsBetween } from './row-places';
import { leftOutOf, scoreAtCut, type Selection } from './selection';

export const manifestVersion = 1;
export const thisTool = `prm-lens ${toolVersion}`;

export interface WrittenFile {
  size: number;
  fingerprint: string;
  written: number;
  dropped: RowsWithCause[];
}

export interface ManifestFacts {
  selection: Selection;
  options: ExportOptions;
  name: string;
  file: WrittenFile;
  /** Whether to read the inputs once more, for a hash that other tools can check. */
  sha256?: boolean;
}

/** The index lists only a file's first bad lines. */
async function allBadLines(file: CorpusFile, job: Job): Promise<BadLine[]> {
  if (file.badLines.length === file.badLineCount)
    return file.badLines.map(({ line, cause }) => ({ line, cause }));
  const ranges = Array.from(rangesOf([file]), (range) => ({ ...range, listedBadLines: Infinity }));
  const badLines: BadLine[] = [];
  let before = 0;
  for await (const [segment] of corpusWorkers.map('scanRange', ranges, job.signal)) {
    for (const { line, cause } of segment.badLines) badLines.push({ line: before + line, cause });
    before += segment.lineCount;
  }
  return badLines;
}

async function sha256Of(path: string, { signal }: Job): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20, signal }))
    hash.update(chunk as Buffer);
  return hash.digest('hex');
}

function causesIn(corpus: Corpus, file: CorpusFile, causes: RowsWithCause[]): object[] {
  return causes
    .map(({ cause, rows }) => ({
      cause,
      rows: rowsBetween(rows, file.firstRow, file.firstRow + file.rowCount),
    }))
    .filter(({ rows }) => rows.length > 0)
    .map(({ cause, rows }) => ({ cause, count: rows.length, lines: placeList(corpus, rows) }));
}

/** The scores themselves are recorded, so that a rerun needs no project and later labels do not change it. */
function overridesByFile({ corpus, overrides, scores }: Pool): Map<CorpusFile, object[]> {
  const byFile = new Map(corpus.files.map((file): [CorpusFile, object[]] => [file, []]));
  for (const step of Uint32Array.from(new Set(overrides.flatMap(({ steps }) => Array.from(steps)))).sort()) {
    const row = corpus.rowOfStep(step);
    byFile
      .get(corpus.fileOf(row))
      ?.push({ line: placeOf(corpus, row), step: step - corpus.stepStart[row] + 1, score: scores[step] });
  }
  return byFile;
}

/** It holds no time, so the same export gives the same manifest. */
export async function manifestText(
  { selection, options, name, file, sha256 }: ManifestFacts,
  job: Job,
): Promise<string> {
  const { pool, ranking, cuts } = selection;
  const { corpus } = pool;
  const leftOut = leftOutOf(selection);
  const overrides = overridesByFile(pool);
  const inputs: object[] = [];
  for (const input of corpus.files) {
    if (sha256) job.report({ stage: 'Hashing the inputs', done: inputs.length, total: corpus.files.length });
    inputs.push({
      path: input.path,
      member: input.member,
      source: input.name,
      unpacked: input.linesPath !== input.path || undefined,
      size: input.size,
      fingerprint: fingerprintOf(input.tags),
      sha256: sha256 ? await sha256Of(input.path, job) : undefined,
      rollouts: input.rowCount,
      skippedLines: await allBadLines(input, job),
      leftOut: causesIn(corpus, input, leftOut),
      dropped: causesIn(corpus, input, file.dropped),
      overriddenScores: overrides.get(input),
    });
  }
  const total = (causes: RowsWithCause[]): number => causes.reduce((sum, { rows }) => sum + rows.length, 0);
  const manifest = {
    kind: manifestKind,
    version: manifestVersion,
    tool: thisTool,
    selection: ranking,
    limits: pool.limits,
    export: options,
    counts: {
      rollouts: corpus.rowCount,
      skippedLines: corpus.files.reduce((sum, input) => sum + input.badLineCount, 0),
      leftOut: total(leftOut),
      kept: file.written + total(file.dropped),
      dropped: total(file.dropped),
      written: file.written,
    },
    output: { name, size: file.size, fingerprint: file.fingerprint },
    sources:
      ranking &&
      cuts.map((cut) => {
        const { name: source, ranked, kept, tied, tiedKept } = cut;
        return { source, ranked, kept, scoreAtCut: scoreAtCut(ranking, cut), tied, tiedKept };
      }),
    inputs,
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}
