import { existsSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { UserError } from '../../domain/errors';
import { checkExportOptions, type ExportOptions } from '../../domain/export-options';
import { describeDropped, describeLeftOut, type ExportReport } from '../../domain/export-report';
import { sidecarsOf } from '../../domain/export-sidecars';
import type { Job } from '../../domain/job';
import { plural } from '../../domain/wording';
import { lockFile } from '../../platform/file-lock';
import { checkOutput, withOutput, writeOutput } from '../../platform/output';
import type { Dataset } from '../dataset';
import { indexesOf } from '../filter/mask';
import { countCutShort, writeRows } from './export-file';
import { manifestText, thisTool, type WrittenFile } from './manifest';
import type { Pool } from './pool';
import { countsOf, leftOutOf, type Selection } from './selection';
import { isMetaOf, trainerMeta } from './trainer-meta';

export interface ExportRequest {
  out: string;
  options: ExportOptions;
  force: boolean;
  /** The `root` of the trainer's meta file. It is looked for where this is absent. */
  imageRoot?: string;
  sha256?: boolean;
  /** For a rerun: the manifest, which stays as it is, the release that wrote it, and the output's fingerprint. */
  repeats?: { manifest: string; tool: string; fingerprint: string };
}

function notesOn(pool: Pool, rows: Uint32Array, options: ExportOptions): string[] {
  const notes = [...pool.notes];
  const { part } = pool.corpus.columns;
  if (options.format === 'raw') {
    if (pool.overridden) notes.push("Raw lines keep the files' own scores.");
    if (rows.length < part.length && part.some(Boolean))
      notes.push('A line with several rollouts is copied whole, with those that were not kept.');
  } else if (options.target !== 'outcome' && !options.earlyStop) {
    const cut = countCutShort(pool, rows);
    if (cut > 0)
      notes.push(`Cut ${plural(cut, 'rollout')} after the first error, where the file's labels stop.`);
  }
  return notes;
}

function differingRerun({ manifest, tool }: NonNullable<ExportRequest['repeats']>): UserError {
  const advice =
    tool === thisTool ? '' : ` That was written by ${tool}, and this is ${thisTool}: see the changelog.`;
  return new UserError(
    `The rerun differs from the output that ${manifest} records, so it was not kept.${advice}`,
  );
}

/** Writes the kept rollouts, with the manifest and the trainer's meta file beside them. */
export async function exportSelection(
  dataset: Dataset,
  selection: Selection,
  { options, force, imageRoot, sha256, repeats, ...request }: ExportRequest,
  job: Job,
): Promise<ExportReport> {
  const { corpus } = dataset;
  const { pool } = selection;
  const out = resolve(request.out);
  const sidecars = sidecarsOf(out, options.format);
  const inputs = [...dataset.inputs, ...pool.inputs, ...(repeats ? [repeats.manifest] : [])];
  checkExportOptions(options);
  if (/\.(gz|zip|parquet|csv)$/i.test(out))
    throw new UserError(
      `Exports are plain JSON Lines, which the name ${basename(out)} would hide. End it in .jsonl.`,
    );
  checkOutput(out, { inputs, force });
  const rows = indexesOf(selection.kept);
  const leftOut = countsOf(leftOutOf(selection));
  const notes = notesOn(pool, rows, options);
  const inPlace = sidecars.manifest === repeats?.manifest;
  // A rerun leaves a meta file alone, since its root may have been put right by hand.
  const meta = sidecars.meta && !(inPlace && existsSync(sidecars.meta)) ? sidecars.meta : undefined;
  const earlierMeta = sidecars.meta ? undefined : sidecarsOf(out, 'prm').meta;
  const sideFiles = [
    ...(inPlace ? [] : [sidecars.manifest]),
    ...(meta ? [meta] : earlierMeta && isMetaOf(earlierMeta, out) ? [earlierMeta] : []),
  ];
  const manifestOf = (file: WrittenFile, hashed?: boolean): Promise<string> =>
    manifestText({ selection, options, name: basename(out), file, sha256: hashed }, job);

  async function write(handle: FileHandle, texts: Map<string, string>): Promise<WrittenFile> {
    const result = await writeRows(handle, { pool, rows, options }, job);
    if (result.written === 0) {
      const causes = [...leftOut.map(describeLeftOut), ...countsOf(result.dropped).map(describeDropped)];
      throw new UserError(`There is nothing to write. ${causes.join(' ')}`);
    }
    if (repeats && result.fingerprint !== repeats.fingerprint) throw differingRerun(repeats);
    if (!inPlace) texts.set(sidecars.manifest, await manifestOf(result));
    if (meta) {
      const dropped = new Set(result.dropped.flatMap((cause) => [...cause.rows]));
      const sampleRow = rows.find((row) => !dropped.has(row)) ?? 0;
      const { text, note } = trainerMeta(dataset, { out, imageRoot, length: result.written, sampleRow });
      texts.set(meta, text);
      if (note) notes.push(note);
    }
    return result;
  }

  const lock = lockFile(out);
  let file: WrittenFile;
  try {
    file = await withOutput(out, { inputs, force, sideFiles, lock, mark: false }, write);
    // The export and a whole manifest are in place before this slower hash begins.
    if (sha256 && !inPlace)
      await writeOutput(sidecars.manifest, await manifestOf(file, true), {
        inputs,
        force: true,
        mark: false,
      });
  } finally {
    lock.release();
  }

  const skippedLines = corpus.files.reduce((sum, input) => sum + input.badLineCount, 0);
  const counts = { rollouts: corpus.rowCount, skippedLines, leftOut, kept: rows.length };
  return { out, ...sidecars, ...counts, dropped: countsOf(file.dropped), written: file.written, notes };
}
