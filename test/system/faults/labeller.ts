import { writeSync } from 'node:fs';
import { Project } from '../../../extension/store/project';
import { labelOf } from './labels';

// A process that labels rollout after rollout, and prints each number once its label is saved.

const [root, annotator, from, to] = process.argv.slice(2);
const project = new Project(root);
try {
  for (let n = Number(from); n < Number(to); n++) {
    project.labels.record(labelOf(n, annotator));
    writeSync(1, `${n}\n`);
  }
} catch (error) {
  writeSync(2, `${String(error)}\n`);
  process.exitCode = 1;
} finally {
  project.close();
}
