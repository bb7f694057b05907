import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LabellingController } from '../../webview/features/inspector/labelling-controller';

// The controller reaches the engine through its source alone here.
vi.mock('../../webview/host/client', () => ({}));

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal('requestAnimationFrame', (draw) => setTimeout(draw, 16));
});
afterEach(() => void vi.useRealTimers());

/** A controller on three rollouts of three steps, with the first one read. The clock is simulated. */
async function openController(loadMilliseconds = 30) {
  const saved: string[] = [];
  const controller = new LabellingController({
    advance: 'step',
    async load(position) {
      await new Promise((resolve) => setTimeout(resolve, loadMilliseconds));
      const view = { id: 'abc'[position], steps: [{}, {}, {}], marks: [] };
      return view.id ? { view } : undefined;
    },
    async save(view, edits) {
      saved.push(
        ...edits.map(({ step, label, skip, tag }) =>
          skip ? `${view.id} skipped` : `${view.id}${step} ${tag ?? label}`,
        ),
      );
      return [];
    },
    revert: async () => ({ rollout: 'a', step: 2 }),
    locate: async () => 0,
    seek: async () => ({ position: 0, step: 2 }),
  });
  const type = async (gap: number, ...actions: string[]) => {
    for (const action of actions) {
      controller.act(action);
      await vi.advanceTimersByTimeAsync(gap);
    }
  };
  controller.goTo(0);
  await vi.advanceTimersByTimeAsync(loadMilliseconds + 1000);
  return { controller, saved, type };
}

const wholeRollout = ['positive', 'neutral', 'negative'];
const labelsOfFirst = ['a0 1', 'a1 0', 'a2 -1'];

test('keys within a rollout never wait, and the next rollout takes them after a glance', async () => {
  const { controller, saved, type } = await openController();
  await type(0, ...wholeRollout);
  expect(saved).toEqual(labelsOfFirst);
  await vi.advanceTimersByTimeAsync(300);
  await type(0, 'negative', 'positive');
  expect(saved).toEqual([...labelsOfFirst, 'b0 -1', 'b1 1']);
  expect(controller.state.ignoredKeys).toBe(0);
});

test.each([30, 2000])(
  'a run of keys stops at its rollout, when the next takes %i ms to load',
  async (load) => {
    const { controller, saved, type } = await openController(load);
    await type(150, ...wholeRollout, 'positive', 'restPositive', 'clear', 'positive', 'positive');
    await vi.advanceTimersByTimeAsync(load + 1000);
    expect(saved).toEqual(labelsOfFirst);
    expect(controller.state).toMatchObject({ position: 1, step: 0, ignoredKeys: 5 });

    await type(0, 'negative');
    expect(saved.at(-1)).toBe('b0 -1');
    expect(controller.state.ignoredKeys).toBe(0);
  },
);

test('after a move that the user chose, keys apply in order and at once', async () => {
  const { controller, saved, type } = await openController();
  controller.goTo(1);
  await type(
    0,
    'negative',
    'nextRollout',
    'neutral',
    'nextUnlabelled',
    'restPositive',
    'previousRollout',
    'positive',
  );
  await vi.advanceTimersByTimeAsync(1000);
  expect(saved).toEqual(['b0 -1', 'c0 0', 'a2 1', 'a0 1']);
  expect(controller.state.ignoredKeys).toBe(0);
});

test('a skip moves on as a label does, and arrows in a run of keys do not end the pause', async () => {
  const { controller, saved, type } = await openController();
  controller.skip('unreadable');
  await type(0, 'nextStep', 'positive', 'nextRollout', 'positive');
  await vi.advanceTimersByTimeAsync(1000);
  expect(saved).toEqual(['a skipped']);
  expect(controller.state).toMatchObject({ position: 2, ignoredKeys: 2 });
});

test('a key too many at the end does not replace the last label', async () => {
  const { saved, type } = await openController();
  await type(1000, 'nextRollout', 'nextRollout');
  await type(100, ...wholeRollout, 'positive');
  expect(saved).toEqual(['c0 1', 'c1 0', 'c2 -1']);
});

test('a label typed straight after an undo goes to the step that was undone', async () => {
  const { saved, type } = await openController();
  await type(0, ...wholeRollout, 'undo', 'positive');
  await vi.advanceTimersByTimeAsync(1000);
  expect(saved).toEqual([...labelsOfFirst, 'a2 1']);
});

test.each([
  ['within a rollout', ['negative'], 'a0', { position: 0, step: 1 }],
  ['at the end of one', wholeRollout, 'a2', { position: 1, step: 0 }],
])('a tag straight after a negative label goes to that step, %s', async (_, keys, tagged, onward) => {
  const { controller, saved, type } = await openController();
  await type(100, ...keys, 'tag');
  expect(controller.state.prompt).toBe('tag');
  controller.edit([{ step: controller.state.step, tag: 'logic' }]);
  await vi.advanceTimersByTimeAsync(1000);
  expect(saved.at(-1)).toBe(`${tagged} logic`);
  expect(controller.state).toMatchObject({ ...onward, prompt: undefined });
});

test('a digit typed before the tag prompt could open labels nothing', async () => {
  const { controller, saved } = await openController();
  for (const action of ['negative', 'tag', 'neutral'] as const) controller.act(action);
  await vi.advanceTimersByTimeAsync(1000);
  expect(saved).toEqual(['a0 -1']);
  expect(controller.state).toMatchObject({ step: 0, prompt: 'tag', ignoredKeys: 1 });
});

test('a key meant for a rollout that has left its file does not label what took its place', async () => {
  const { controller, saved, type } = await openController();
  controller.replace('a', 1);
  await type(100, 'negative');
  expect(saved).toEqual([]);
  expect(controller.state).toMatchObject({ position: 1, replaced: true, ignoredKeys: 1 });
});
