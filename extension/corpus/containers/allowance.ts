import { UserError } from '../../domain/errors';
import { formatBytes } from '../../domain/wording';
import { limits } from '../../formats/limits';

/** What a file may unpack to, so that a small one cannot fill the disk. */
export function checkUnpackedSize(path: string, packedBytes: number, unpackedBytes: number): void {
  const limit = Math.max(limits.unpackedBytes, limits.unpackedRatio * packedBytes);
  if (unpackedBytes <= limit) return;
  throw new UserError(
    `${path} unpacks to more than the limit of ${formatBytes(limit)} for a file of its size. If you trust it, save it as JSON Lines and open that.`,
  );
}
