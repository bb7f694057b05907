import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { labelsOf } from '../../../extension/domain/marks';
import { Project } from '../../../extension/store/project';
import { projectRoot } from '../../support/data';
import { tempFolder } from '../../support/temp';
import { labelOf } from './labels';

export const range = (from: number, to: number) => Array.from({ length: to - from }, (_, n) => from + n);

export function openProject(root: string) {
  const project = new Project(root);
  onTestFinished(() => project.close());
  return project;
}

/** The rollouts whose labels are stored. It throws on one that has only a part of them, or wrong ones. */
export function storedIn(root: string, annotator = 'annotator-a') {
  const project = new Project(root);
  try {
    const own = [...project.labels.all()].filter(([, marks]) =>
      marks.some((mark) => mark.annotator === annotator),
    );
    return own
      .map(([id, marks]) => {
        const n = parseInt(id, 16);
        const [found, expected] = [labelsOf(marks, annotator, 2), labelOf(n).edits.map(({ label }) => label)];
        if (found.join() !== expected.join()) throw new Error(`Rollout ${n} has ${found}, not ${expected}.`);
        return n;
      })
      .sort((a, b) => a - b);
  } finally {
    project.close();
  }
}

export function buildLabeller() {
  const outfile = join(tempFolder(), 'labeller.cjs');
  buildSync({
    entryPoints: [join(import.meta.dirname, 'labeller.ts')],
    bundle: true,
    platform: 'node',
    define: { BUNDLE_FOLDER: JSON.stringify(join(projectRoot, 'dist')) },
    outfile,
  });
  return outfile;
}

/** Runs a script with mounts of its own, which nothing else on the machine sees and which end with it. */
export function withOwnMounts(script: string, env: Record<string, string> = {}) {
  const options = { encoding: 'utf8', env: { ...process.env, NODE: process.execPath, ...env } } as const;
  return spawnSync('unshare', ['--map-root-user', '--mount', 'sh', '-ec', script], options);
}

export const cannotMount =
  withOwnMounts('mount -t tmpfs none "$DIR"', { DIR: import.meta.dirname }).status !== 0;
