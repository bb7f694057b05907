import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { asyncBufferFromFile, parquetMetadataAsync, type RowGroup } from 'hyparquet';
import { UserError } from '../../domain/errors';
import { formatBytes, formatCount } from '../../domain/wording';
import { limits } from '../../formats/limits';
import { corpusWorkers } from '../workers';
import { checkUnpackedSize } from './allowance';
import type { CopiedLines } from './cached-copy';
import type { RowGroupJob } from './parquet-rows';
import { chunkBytes, embeddedFolder, type Chunks, type Unpacking } from './unpacking';

function checkRowGroup(path: string, { columns, num_rows: rows }: RowGroup): void {
  const sum = (field: 'total_uncompressed_size' | 'num_values'): number =>
    columns.reduce((total, column) => total + Number(column.meta_data?.[field] ?? 0), 0);
  if (
    sum('total_uncompressed_size') <= limits.rowGroupBytes &&
    sum('num_values') + Number(rows) <= limits.rowGroupValues
  )
    return;
  throw new UserError(
    `${path} has a row group past the limit of ${formatBytes(limits.rowGroupBytes)} or ${formatCount(limits.rowGroupValues)} values. Write it with a smaller row_group_size.`,
  );
}

export async function unpackParquet({ path, size, folder, job, report }: Unpacking): Promise<CopiedLines[]> {
  const metadata = await parquetMetadataAsync(await asyncBufferFromFile(path));
  let rows = 0;
  const groups = metadata.row_groups.map((group, index): RowGroupJob => {
    checkRowGroup(path, group);
    const rowStart = rows;
    rows += Number(group.num_rows);
    const only = { ...metadata, num_rows: group.num_rows, row_groups: [group] };
    return { path, size, folder, metadata: only, rowStart, out: join(folder, `group-${index}`) };
  });
  await mkdir(join(folder, embeddedFolder));
  async function* lines(): Chunks {
    let unpacked = 0;
    for await (const [bytes, { out, rowStart }] of corpusWorkers.map('unpackRowGroup', groups, job.signal)) {
      checkUnpackedSize(path, size, (unpacked += bytes));
      report(rowStart, rows);
      yield* createReadStream(out, { highWaterMark: chunkBytes }) as Chunks;
      await rm(out);
    }
  }
  await pipeline(lines, createWriteStream(join(folder, '0.jsonl')), { signal: job.signal });
  return [{ file: '0.jsonl', unit: 'record' }];
}
