import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openDataset } from '../../../extension/app/dataset';
import { evaluateFilter } from '../../../extension/app/filter/evaluate';
import { heatMap } from '../../../extension/app/scoring/heat-map';
import { projectSink } from '../../../extension/app/scoring/project-scores';
import { scoreRows } from '../../../extension/app/scoring/score-rows';
import { ScorerKeeper } from '../../../extension/app/scoring/scorer-keeper';
import { Workbench } from '../../../extension/app/workbench';
import { unwatchedJob, type Job } from '../../../extension/domain/job';
import { localBackend } from '../../../extension/scorer/local-backend';
import { openModel } from '../../../extension/scorer/model';
import { processTree } from '../../bench/support/measure';
import { families } from '../../fixtures/checkpoints/families';
import { writeRandomCheckpoint } from '../../fixtures/checkpoints/random-checkpoint';
import { samplePath } from '../../support/data';
import { tempFolder } from '../../support/temp';

async function setUp() {
  const workbench = new Workbench(tempFolder());
  const dataset = await openDataset(workbench, [samplePath()], unwatchedJob);
  const folder = writeRandomCheckpoint(tempFolder(), { ...families[0].blueprint, tileSize: 56 });
  const keeper = new ScorerKeeper(
    localBackend(await openModel(folder, 'model', undefined, unwatchedJob), { device: 'cpu' }),
  );
  onTestFinished(() => {
    keeper.unload();
    workbench.project.close();
  });
  const score = (job: Job, focus?: string) =>
    scoreRows(
      dataset,
      keeper,
      {
        rows: dataset.corpus.allRows(),
        focus: () => focus,
        openSink: (set) => projectSink(dataset, set, job),
      },
      job,
    );
  return { dataset, score };
}

test('the rollout on screen goes first, and a cancelled job keeps its scores and resumes', async () => {
  const { dataset, score } = await setUp();
  const last = (await dataset.content(unwatchedJob)).ids.at(59);
  const isScored = () => dataset.workbench.project.scores.scoresOf(last).length > 0;
  const controller = new AbortController();
  const cancelled = score(
    { signal: controller.signal, report: () => isScored() && controller.abort() },
    last,
  );
  await expect(cancelled).rejects.toMatchObject({ name: 'AbortError' });
  const { earlier, scored } = await score(unwatchedJob);
  expect(earlier).toBeGreaterThanOrEqual(4);
  expect(earlier).toBeLessThan(30);
  expect(earlier + scored).toBe(60);
});

test.runIf(process.platform === 'linux')('a job outlives the death of its scorer', async () => {
  const { score } = await setUp();
  let kills = 0;
  const report: Job['report'] = ({ stage, done }) => {
    if (stage !== 'Scoring' || done < 8 || kills > 0) return;
    for (const pid of processTree(process.pid).filter((pid) =>
      readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('scorer-child'),
    )) {
      process.kill(pid, 'SIGKILL');
      kills++;
    }
  };
  expect(await score({ ...unwatchedJob, report })).toMatchObject({ scored: 60, failed: 0 });
  expect(kills).toBe(1);
});

test('each cell of the heat map counts the steps that its filter finds, on the edges too', async () => {
  const { dataset } = await setUp();
  const { corpus, workbench } = dataset;
  const { ids } = await dataset.content(unwatchedJob);
  const edges = Array.from({ length: 11 }, (_, tenth) => [
    tenth / 10,
    (tenth / 10) * (1 - Number.EPSILON / 2),
  ]).flat();
  const results = Array.from(corpus.allRows(), (row) => ({
    rollout: ids.at(row),
    scores: corpus.read(row).steps.map((_, step) => edges[(corpus.stepStart[row] + step) % edges.length]),
  }));
  workbench.project.scores.save({ key: 'edges', name: 'edges', kind: 'imported' }, results);
  const found = async (filter: string) =>
    (await evaluateFilter(dataset, filter, unwatchedJob)).steps!.filter(Boolean).length;
  const map = (await heatMap(dataset, unwatchedJob))!;
  for (const { filter, count } of map.cells) expect([filter, count]).toEqual([filter, await found(filter)]);
  expect(map.steps).toBe(await found('mc>=0'));
  expect(map.disagreements['mc-zero']).toBe(await found('disagree:mc-zero'));
});
