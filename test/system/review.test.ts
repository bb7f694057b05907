import { appendFileSync, cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Listing } from '../../extension/app/browse/listing';
import { rolloutView } from '../../extension/app/browse/rollout-view';
import { evaluateFilter } from '../../extension/app/filter/evaluate';
import { planEstimate, startEstimate } from '../../extension/app/review/estimate-queue';
import { startHunt } from '../../extension/app/review/hunt-queue';
import { noiseReport } from '../../extension/app/review/noise-report';
import { openQueue, queueItemAt } from '../../extension/app/review/queue-items';
import { summariseQueue, summariseQueues } from '../../extension/app/review/queue-progress';
import { subsetNoise } from '../../extension/app/review/subset-noise';
import { runCli } from '../support/cli';
import { toJsonLines } from '../support/temp';
import { answerInQueue, job, labelQueue, openAs, projectWith, rawRow } from './review-project';

/** In each source, 20 rollouts score 16, 2, 1 and 0. The 1/16 step is wrong in all of source a, and a fifth of b. */
const rowsOf = (source, wrongAtOne) =>
  Array.from({ length: 20 }, (_, at) =>
    rawRow(`${source}${at}`, [16, 2, 1, 0, null], (step) => step === 3 || (step === 2 && wrongAtOne(at))),
  );
const twoSources = () => projectWith({ a: rowsOf('a', () => true), b: rowsOf('b', (at) => at % 5 === 0) });
const report = (dataset, source?) => noiseReport(dataset, { source }, job);
const undo = ({ workbench }, queue, direction = 'undo') =>
  workbench.project.labels.revert({ annotator: workbench.annotator, view: queue.id }, direction);

describe('an Estimate', () => {
  test('is the same for the same seed, and stores its inclusion probabilities', async () => {
    const { dataset, folder } = await twoSources();
    const [first, again, other] = [
      await startEstimate(dataset, { size: 36, seed: 1 }, job),
      await startEstimate(dataset, { size: 36, seed: 1 }, job),
      await startEstimate(dataset, { size: 36, seed: 2 }, job),
    ];
    expect(again.items).toEqual(first.items);
    expect(other.items).not.toEqual(first.items);
    const stored = JSON.parse(readFileSync(join(folder, '.prm-lens/queues', `${first.id}.json`), 'utf8'));
    // The weights of a sample add up to its population: 160 measured steps, without the 40 never sampled.
    expect(stored.items.reduce((sum, item) => sum + 1 / item.inclusionProbability, 0)).toBeCloseTo(160, 9);
  });

  test('promises a margin that shrinks with the labels, up to the steps that there are', async () => {
    const { sizes } = planEstimate((await twoSources()).dataset);
    expect(sizes.map(({ size }) => size)).toEqual([50, 100, 160]);
    expect(sizes[0].lowest).toBeGreaterThan(sizes[1].lowest);
    // Half of 40 steps: the Clopper–Pearson interval is 33.8 % to 66.2 %.
    expect(sizes[2].lowest).toBeCloseTo(0.162, 3);
  });

  test('shows no score, no later step, no reason and no label from elsewhere', async () => {
    const { dataset: hunted, folder } = await twoSources();
    labelQueue(hunted, await startHunt(hunted, { size: 80, filter: '' }, job));
    const dataset = await openAs(folder);
    const queue = await startEstimate(dataset, { size: 30, seed: 1 }, job);
    for (let position = 0; position < 30; position++) {
      const { view, step, reasons } = queueItemAt(dataset, queue, position);
      expect([view.blind, view.marks, reasons, view.steps.length]).toEqual([true, [], [], step + 1]);
      expect(JSON.stringify(view)).not.toMatch(/"(mc|score|bis|stratum)"/);
    }
    expect((await evaluateFilter(dataset, 'queue:"Estimate 1"', job)).rows).toHaveLength(0);
    const { view, step } = queueItemAt(dataset, queue, 0);
    expect(answerInQueue(dataset, queue, view.id, [{ step, label: 0 }])).toMatchObject([
      { step, blind: true, queue: queue.id },
    ]);
  });

  test('gives the true shares once every step is labelled, and each cell opens its steps', async () => {
    const { dataset, folder } = await twoSources();
    labelQueue(dataset, await startEstimate(dataset, { size: 500, seed: 1 }, job));
    const { levels, corpus, sources, notes } = await report(dataset);
    expect(levels.map(({ name, negative }) => [name, negative.count])).toEqual([
      ['0/16', 40],
      ['1/16', 24],
      ['2/16', 0],
      ['16/16', 0],
    ]);
    expect(levels[1].eta).toBeCloseTo(0.949887, 6);
    expect(corpus.wrongLowMc.share.value).toBeCloseTo(24 / 80);
    expect(corpus.mislabelled.share.value).toBeCloseTo(24 / 160);
    expect(sources.map(({ wrongLowMc }) => wrongLowMc.share.value)).toEqual([0.5, 0.1]);
    expect(notes.join()).toContain('40 steps have no measured MC score');
    const opened = await evaluateFilter(dataset, (await report(dataset, 'b')).levels[1].negative.filter, job);
    expect([...opened.rows]).toEqual([20, 25, 30, 35]);

    // All rollouts tie, so BIS keeps the first five of each source: six of their ten 1/16 steps are wrong.
    const subset = await subsetNoise(dataset, { ratio: 0.25, alpha: 0.05 }, job);
    expect([subset.labelled.count, subset.bis.wrongLowMc.share.value]).toEqual([40, expect.closeTo(0.3)]);
    const smaller = await subsetNoise(dataset, { ratio: 0.05, alpha: 0.05 }, job);
    expect(smaller.bis.wrongLowMc.difference.value).toBeCloseTo(0.5 - 0.3);

    const printed = await runCli(['noise', 'data', '--json'], { cwd: folder });
    expect(JSON.parse(printed.stdout).levels[1]).toMatchObject({
      labelled: 40,
      negative: { count: 24, share: { value: 0.6 } },
    });
    expect((await runCli(['noise', 'data'], { cwd: folder })).stdout).toMatch(
      /1\/16 +40 +0 +16 +0 +24 +60\.0 %/,
    );
  });

  test('is not moved by Hunt labels, even on its own steps', async () => {
    const { dataset } = await twoSources();
    const hunt = await startHunt(dataset, { size: 80, filter: '' }, job);
    labelQueue(dataset, hunt, { to: 30, label: 0 });
    labelQueue(dataset, await startEstimate(dataset, { size: 60, seed: 1 }, job), { to: 40 });
    const before = await report(dataset);
    labelQueue(dataset, hunt, { label: 0 });
    expect(await report(dataset)).toEqual(before);
    undo(dataset, hunt);
    expect(await report(dataset)).toEqual(before);
    expect(before).toMatchObject({ labelled: 40, corpus: { neutral: { share: { value: 0 } } } });
  });

  test('forgets an undone label, even where a Hunt label lay under it', async () => {
    const { dataset } = await projectWith({ a: [rawRow('only', [1])] });
    labelQueue(dataset, await startHunt(dataset, { size: 1, filter: '' }, job), { label: -1 });
    const queue = await startEstimate(dataset, { size: 1, seed: 1 }, job);
    labelQueue(dataset, queue);
    undo(dataset, queue);
    expect((await report(dataset)).labelled).toBe(0);
    expect(rolloutView(dataset, 0).marks).toMatchObject([{ label: -1 }]);
    undo(dataset, queue, 'redo');
    expect((await report(dataset)).levels).toMatchObject([{ positive: { count: 1 } }]);
  });

  test('reports skips and steps passed over, withholds the corpus figure, and keeps its place', async () => {
    const { dataset, folder } = await twoSources();
    const queue = await startEstimate(dataset, { size: 8, seed: 3 }, job);
    expect(new Set(queue.items.map(({ rollout }) => rollout)).size).toBe(8);
    answerInQueue(dataset, queue, queueItemAt(dataset, queue, 0).view.id, [{ step: null, skip: 'unclear' }]);
    labelQueue(dataset, queue, { from: 2, to: 4 });
    const { labelled, skipped, corpus } = await report(dataset);
    expect([labelled, skipped, corpus.mislabelled.share]).toEqual([2, 2, undefined]);
    expect(corpus.mislabelled.emptyStrata.length).toBeGreaterThan(1);
    expect(summariseQueues(await openAs(folder))).toMatchObject([{ labelled: 2, skipped: 1, next: 4 }]);
    expect(summariseQueues(await openAs(folder, 'annotator-b'))).toMatchObject([{ labelled: 0, next: 0 }]);
  });

  test('pools with another, where a step that both drew counts once', async () => {
    const { dataset } = await twoSources();
    const queues = [];
    for (const seed of [1, 2]) {
      queues.push(await startEstimate(dataset, { size: 70, seed }, job));
      labelQueue(dataset, queues.at(-1));
    }
    const distinct = new Set(
      queues.flatMap(({ items }) => items.map(({ rollout, step }) => `${rollout} ${step}`)),
    );
    expect(distinct.size).toBeLessThan(140);
    expect(await report(dataset)).toMatchObject({ labelled: distinct.size, skipped: 0 });
  });

  test('counts each copy of a rollout under its own score, and a late copy skips nothing', async () => {
    const rows = [
      rawRow('twice', [1], () => true),
      rawRow('twice', [16], () => true),
      ...rowsOf('a', () => false).slice(0, 2),
    ];
    const { dataset } = await projectWith({ a: rows });
    const queue = await startEstimate(dataset, { size: 10, seed: 1 }, job);
    for (let position = 0; position < 10; position++) {
      labelQueue(dataset, queue, { from: position, to: position + 1 });
      expect((await report(dataset)).skipped).toBe(0);
    }
    const { levels } = await report(dataset);
    const opened = async (level) => [...(await evaluateFilter(dataset, level.negative.filter, job)).rows];
    expect([await opened(levels[1]), await opened(levels[3])]).toEqual([[0], [1]]);
  });

  test('follows its data set to another folder, and says when the data have changed', async () => {
    const { dataset, folder } = await twoSources();
    labelQueue(dataset, await startEstimate(dataset, { size: 30, seed: 1 }, job));
    const { corpus } = await report(dataset);
    renameSync(join(folder, 'data'), join(folder, 'moved'));
    expect(await report(await openAs(folder, 'annotator-a', 'moved'))).toMatchObject({
      current: true,
      corpus,
    });

    renameSync(join(folder, 'moved'), join(folder, 'data'));
    writeFileSync(join(folder, 'data/a.jsonl'), toJsonLines([rawRow('new', [1, 1, 1])]));
    const changed = await openAs(folder);
    expect(await report(changed)).toMatchObject({ current: false, corpus, sources: [] });
    const [{ total, missing }] = summariseQueues(changed);
    expect([total + missing, missing > 0]).toEqual([30, true]);
  });

  test('takes in the labels that another project gave to a copy of its file', async () => {
    const [here, there] = [await twoSources(), await twoSources()];
    const { id } = await startEstimate(here.dataset, { size: 12, seed: 1 }, job);
    cpSync(join(here.folder, '.prm-lens/queues'), join(there.folder, '.prm-lens/queues'), {
      recursive: true,
    });
    const theirs = await openAs(there.folder, 'annotator-b');
    labelQueue(theirs, await openQueue(theirs, id, job));
    here.dataset.workbench.project.labels.merge(theirs.workbench.project.labels.history());
    expect((await report(here.dataset)).labelled).toBe(12);
  });

  test('from a newer release, or damaged, is refused by name', async () => {
    const { dataset, folder } = await twoSources();
    await startEstimate(dataset, { size: 5, seed: 1 }, job);
    const queues = join(folder, '.prm-lens/queues');
    const path = join(queues, readdirSync(queues)[0]);
    writeFileSync(path, readFileSync(path, 'utf8').replace('"version":1', '"version":2'));
    expect((await runCli(['noise', 'data'], { cwd: folder })).stderr).toContain('format version 2');
    appendFileSync(path, '{');
    expect((await runCli(['noise', 'data'], { cwd: folder })).stderr).toContain(`${path} is damaged`);
  });
});

describe('a Hunt', () => {
  const texts = (dataset, queue) =>
    queue.items.map((_, at) => queueItemAt(dataset, queue, at).view.question.replace('Question ', ''));

  test('ranks by MC, then by the model, and says why', async () => {
    const rows = Object.entries({ two: 2, trusted: 1, eight: 8, doubted: 1, unscored: 1, zero: 0, fine: 16 });
    const { dataset } = await projectWith({ a: rows.map(([name, k]) => rawRow(name, [k])) });
    expect(texts(dataset, await startHunt(dataset, { size: 9, filter: '' }, job)).slice(3)).toEqual(['two']);

    const scores = { 1: 0.7, 2: 0.1, 3: 0.08, 5: 0.01, 6: 0.9 };
    dataset.workbench.project.scores.save(
      { key: 'm', name: 'Model M', kind: 'imported' },
      Object.entries(scores).map(([row, score]) => ({
        rollout: rolloutView(dataset, +row).id,
        scores: [score],
      })),
    );
    const queue = await startHunt(dataset, { size: 9, filter: '' }, job);
    expect(texts(dataset, queue)).toEqual(['doubted', 'unscored', 'trusted', 'two', 'eight']);
    expect(queueItemAt(dataset, queue, 0).reasons).toEqual([
      'MC 1/16: pseudo-positive probability 95 % (Beta(1, 1) prior, τ = 0.25).',
      'Model M scored it 0.08, which disagrees with MC.',
    ]);
    const listing = new Listing(dataset, '', 'suspicion', () => undefined);
    await listing.started;
    expect([...listing.rows]).toEqual([3, 4, 1, 0, 2, 5, 6]);
  });

  test('mixes the sources, keeps to a filter, and leaves out what is labelled', async () => {
    const { dataset } = await twoSources();
    const first = await startHunt(dataset, { size: 15, filter: '' }, job);
    expect(new Set(texts(dataset, first).map((name) => name[0]))).toEqual(new Set(['a', 'b']));
    labelQueue(dataset, first);
    expect(summariseQueue(dataset, first)).toMatchObject({ labelled: 15, next: undefined });
    expect((await startHunt(dataset, { size: 500, filter: '' }, job)).items).toHaveLength(80 - 15);
    const filtered = await startHunt(dataset, { size: 500, filter: 'source:b mc=2/16' }, job);
    expect(filtered.items.map(({ step }) => step)).toEqual(Array(20).fill(1));
    await expect(startHunt(dataset, { size: 5, filter: 'mc=1' }, job)).rejects.toThrow(
      'no low-MC positive that matches',
    );
  });

  test('is hidden in blind mode', async () => {
    const { dataset } = await twoSources();
    const { id } = await startHunt(dataset, { size: 5, filter: '' }, job);
    dataset.options.blind = true;
    expect(summariseQueues(dataset)).toEqual([]);
    await expect(openQueue(dataset, id, job)).rejects.toThrow('hidden in blind mode');
  });
});
