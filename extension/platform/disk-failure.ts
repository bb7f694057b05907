/** By the system's or SQLite's error code. The first that fits holds. */
const causes: [RegExp, string][] = [
  [/FULL|ENOSPC|EDQUOT/, 'The disk is full. Free some space and try again.'],
  [/DBMOVED/, 'It was moved or replaced while it was open. Try again.'],
  // Node's recursive mkdir reports a read-only file system as ENOENT.
  [
    /READONLY|CANTOPEN|EACCES|EPERM|EROFS|ENOENT/,
    'Its folder is read-only. Make it writable, or open a folder that is.',
  ],
  [/ENOTDIR|EEXIST/, 'A file stands where its folder should be. Move that file away.'],
  [/BUSY/, 'Another program has kept it locked. Close that program and try again.'],
  [
    /IOERR_\w*LOCK$/,
    'Its file system refused a lock, as Lustre does without the "flock" mount option. Keep the project on another disk.',
  ],
  [/IOERR/, 'The disk refused the write; it may be full or over its quota.'],
];

/** The cause and the remedy, or undefined for an error that is not the disk's. */
export function diskFailure(error: unknown): string | undefined {
  const code = String((error as { code?: unknown }).code);
  return causes.find(([pattern]) => pattern.test(code))?.[1];
}
