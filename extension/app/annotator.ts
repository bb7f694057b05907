import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';

export function accountName(): string {
  return process.env.USER || userInfo().username;
}

/** Git's name for the user, else the system's. */
export function defaultAnnotator(folder: string): string {
  // Windows would look for git in the working folder first, so that stays out of the workspace.
  const where = existsSync(folder) ? ['-C', folder] : [];
  const git = spawnSync('git', [...where, 'config', 'user.name'], {
    encoding: 'utf8',
    timeout: 3000,
    windowsHide: true,
  });
  return (git.status === 0 && git.stdout.trim()) || accountName();
}
