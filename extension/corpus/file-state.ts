import { statSync } from 'node:fs';
import { UserError } from '../domain/errors';

export interface FileState {
  size: number;
  /** Differs after any write to the file, even one that puts the old modification time back. */
  signature: string;
}

export function fileState(path: string): FileState | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return (
    stats && {
      size: Number(stats.size),
      signature: [stats.size, stats.mtimeNs, stats.ctimeNs, stats.ino].join(':'),
    }
  );
}

export function changedFileError(path: string): UserError {
  return new UserError(`${path} was changed or moved after it was indexed. Try again.`);
}
