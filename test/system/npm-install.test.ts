import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { stageExtension } from '../../scripts/packaging/stage';
import { hostTarget, scoresLocally } from '../../scripts/packaging/targets';
import { families } from '../fixtures/checkpoints/families';
import { writeRandomCheckpoint } from '../fixtures/checkpoints/random-checkpoint';
import { projectRoot, samplePath } from '../support/data';
import { parseJsonLines, tempFolder } from '../support/temp';

// `npm test` hands this project's .npmrc down as variables, which a user would not have.
const usersEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache))|NODE_ENV|PRM_LENS_|ORT_|ONNX)/i.test(name),
  ),
);

const inFolder = (cwd, program, args) =>
  promisify(execFile)(program, args, {
    cwd,
    env: { ...usersEnvironment, PRM_LENS_CACHE: join(cwd, 'cache') },
  });

async function expectToSelectAndScore(spec) {
  const folder = tempFolder({ 'package.json': '{}' });
  await inFolder(folder, 'npm', ['install', spec]);
  const prmLens = (...args) => inFolder(folder, join(folder, 'node_modules/.bin/prm-lens'), args);
  const rowsOf = (name) => parseJsonLines(readFileSync(join(folder, name), 'utf8'));
  const source = samplePath('synthetic-shapes.jsonl');

  await prmLens('select', source, '--ratio', '0.25', '--out', 'subset.jsonl');
  expect(rowsOf('subset.jsonl')).toHaveLength(4);

  if (!scoresLocally(hostTarget())) return;
  const model = writeRandomCheckpoint(join(folder, 'model'), families[0].blueprint);
  await prmLens('score', source, '--model', model, '--device', 'cpu', '--out', 'scores.jsonl');
  const steps = parseJsonLines(readFileSync(source, 'utf8')).map((row) => row.steps_with_score.length);
  expect(
    rowsOf('scores.jsonl').map(({ scores }) => scores.filter((score) => score > 0 && score < 1).length),
  ).toEqual(steps);
}

describe.skipIf(process.platform === 'win32')(
  'a plain npm install gives a prm-lens that selects and scores',
  () => {
    test('from a tarball', async () => {
      const folder = tempFolder();
      await stageExtension(hostTarget(), folder);
      await inFolder(folder, 'npm', ['pack']);
      await expectToSelectAndScore(
        join(
          folder,
          readdirSync(folder).find((name) => name.endsWith('.tgz')),
        ),
      );
    });

    test.skipIf(!existsSync(join(projectRoot, '.git')))(
      'from the last commit, by a git URL',
      { timeout: 400_000 },
      () => expectToSelectAndScore(`git+${pathToFileURL(projectRoot)}`),
    );
  },
);
