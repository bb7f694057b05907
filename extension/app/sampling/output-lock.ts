import { readFileSync, rmSync, statSync, utimes, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { UserError } from '../../domain/errors';

const heartbeatMilliseconds = 15_000;
const held = new Set<string>();

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A killed job leaves its lock. On this machine that shows at once, and from another when the heartbeat stops. */
function isAbandoned(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || Date.now() - stats.mtimeMs > 4 * heartbeatMilliseconds) return true;
  const [pid, host] = readFileSync(path, 'utf8').split('@');
  return host === hostname() && (Number(pid) === process.pid ? !held.has(path) : !isRunning(Number(pid)));
}

/** Keeps a second job from writing the same file. Returns what releases it. */
export function lockOutput(out: string): () => void {
  const path = resolve(`${out}.lock`);
  if (isAbandoned(path)) rmSync(path, { force: true });
  try {
    writeFileSync(path, `${process.pid}@${hostname()}`, { flag: 'wx' });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    throw new UserError(
      `Another job is writing ${out}. Stop it or choose another file. If it died on another machine, wait a minute.`,
    );
  }
  held.add(path);
  const heartbeat = setInterval(
    () => utimes(path, new Date(), new Date(), () => undefined),
    heartbeatMilliseconds,
  );
  return () => {
    clearInterval(heartbeat);
    held.delete(path);
    rmSync(path, { force: true });
  };
}
