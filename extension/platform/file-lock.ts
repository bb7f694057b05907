import { hash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync, utimes } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { UserError } from '../domain/errors';
import { realPath } from './atomic-file';
import { diskFailure } from './disk-failure';

// A writer makes a hidden folder beside the file, and holds the lock if it then sees no other for that file.
// The name alone says whose it is, so a full disk cannot leave half a lock, and no two have the same name, so
// removing a dead writer's never removes a live one's. It needs no flock, which Lustre and NFS may lack.

const lockName = /^\.prm-lens\.(\w+)\.(\w+)\.(\d+)\.(\d+)\.\w+\.partial$/;
const heartbeatMilliseconds = 15_000;
const staleMilliseconds = 60_000;
/** A late heartbeat, or a clock that differs, must not cost a job on another file its unfinished work. */
const forgottenMilliseconds = 24 * 3600_000;
const held = new Set<string>();

export interface FileLock {
  /** For the holder's unfinished files. It goes with the lock, or after a kill with the next lock beside it. */
  folder: string;
  release: () => void;
}

const digest = (text: string): string => hash('sha256', text).slice(0, 12);

/** Containers may share a host name, and yet not see each other's processes. */
const namespace = '/proc/self/ns/pid';
const machine = digest(`${hostname()} ${existsSync(namespace) ? readlinkSync(namespace) : ''}`);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A kill shows at once on this machine, and from another when the heartbeat stops. */
function isAbandoned(folder: string, [name, , host, pid, thread]: string[], silence: number): boolean {
  if (held.has(name)) return false;
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats || Date.now() - stats.mtimeMs > silence) return true;
  if (host !== machine) return false;
  return Number(pid) === process.pid ? Number(thread) === threadId : !isRunning(Number(pid));
}

function remove(folder: string): void {
  held.delete(basename(folder));
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // It is another user's, or still open. It counts as abandoned, and so blocks nobody.
  }
}

function tryLock(path: string): string | undefined {
  const parent = dirname(path);
  // Some file systems ignore case.
  const file = digest(basename(path).toLowerCase());
  const own = `.prm-lens.${file}.${machine}.${process.pid}.${threadId}.${randomBytes(4).toString('hex')}.partial`;
  try {
    mkdirSync(join(parent, own), { recursive: true });
  } catch (error) {
    const cause = diskFailure(error);
    throw cause ? new UserError(`${path} cannot be written. ${cause}`) : error;
  }
  held.add(own);
  let contested = false;
  for (const name of readdirSync(parent)) {
    const parts = name !== own && lockName.exec(name);
    if (!parts) continue;
    const sameFile = parts[1] === file;
    if (isAbandoned(join(parent, name), parts, sameFile ? staleMilliseconds : forgottenMilliseconds))
      remove(join(parent, name));
    else contested ||= sameFile;
  }
  if (contested) remove(join(parent, own));
  return contested ? undefined : join(parent, own);
}

/** Keeps other writers from a file, and makes its folder. The wait blocks the thread, so keep it for brief locks. */
export function lockFile(path: string, waitMilliseconds = 200): FileLock {
  const deadline = Date.now() + waitMilliseconds;
  for (let tries = 1; ; tries++) {
    const folder = tryLock(realPath(path));
    if (folder) {
      const touch = (): void => utimes(folder, new Date(), new Date(), () => undefined);
      const heartbeat = setInterval(touch, heartbeatMilliseconds).unref();
      return {
        folder,
        release() {
          clearInterval(heartbeat);
          remove(folder);
        },
      };
    }
    if (tries > 5 && Date.now() > deadline)
      throw new UserError(
        `Another job is writing ${path}. Stop it or choose another file. If it died on another machine, wait a minute.`,
      );
    // Two that begin together both step back, and chance puts one of them first.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20 * Math.random());
  }
}
