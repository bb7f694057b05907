import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';

/** Names an open window, so that no other undoes its actions. */
export function newOwner(): string {
  return `${process.pid} ${randomUUID()} ${hostname()}`;
}

/** Whether a window was killed, and so never gave up its actions. That cannot be known of another machine's. */
export function wasKilled(owner: string): boolean {
  const [pid, , ...host] = owner.split(' ');
  if (host.join(' ') !== hostname()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
