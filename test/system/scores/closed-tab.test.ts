import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { editorScoring } from '../../../extension/app/scoring/editor-scoring';
import { unwatchedJob, type Job } from '../../../extension/domain/job';
import { dispatch } from '../../../extension/engine/dispatch';
import { families } from '../../fixtures/checkpoints/families';
import { writeRandomCheckpoint } from '../../fixtures/checkpoints/random-checkpoint';
import { openEngine } from '../../fixtures/engine';
import { samplePath } from '../../support/data';
import { tempFolder } from '../../support/temp';

test('a job outlives its tab, and what is asked of a closed tab ends as a cancel', async () => {
  const root = tempFolder();
  writeRandomCheckpoint(join(root, 'model'), { ...families[0].blueprint, tileSize: 56 });
  const { session, host } = openEngine(root, [samplePath('synthetic-shapes.jsonl')]);
  session.workbench.settings = { ...session.workbench.settings, device: 'cpu' };
  onTestFinished(() => editorScoring(session.workbench).unload());
  const report: Job['report'] = ({ stage }) => stage === 'Scoring' && session.closeEditor('editor');
  const request = {
    name: 'scores.run',
    params: { model: 'model', protocol: '', baseModel: '', scope: 'all' },
    editor: 'editor',
  };
  expect(await dispatch(session, request, { ...unwatchedJob, report })).toMatchObject({
    scored: 16,
    hasMc: true,
    blind: false,
  });
  expect(await host('scores.sets')).toMatchObject([{ rollouts: 16 }]);
  await expect(host('dataset.summary')).rejects.toMatchObject({ name: 'AbortError' });
});
