import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { seededRandom } from '../../extension/domain/random';
import { calls } from '../../extension/protocol/api';
import { openEngine } from '../fixtures/engine';
import { rawRow } from '../fixtures/raw-rows';
import { runCli } from '../support/cli';
import { tempFolder, toJsonLines } from '../support/temp';
import { LabelModel, markText, type Fields } from './label-model';

// Two windows of one annotator and the command line take random turns. PRM_LENS_SEEDS=50 runs more seeds.
const seeds = Array.from({ length: Number(process.env.PRM_LENS_SEEDS ?? 2) }, (_, at) => at + 2);
const turns = 150;

// Polling and notices run on simulated timers, so that a turn need not wait for them.
beforeEach(
  () => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] }),
);
afterEach(() => void vi.useRealTimers());

const hidden = /"(mc|bis|scores?|model|fileLabels?|stratum|disagreements?)":|annotator-b|secret|hunt-/;
const changesState = /configure|indexing|remember|start|edit|answer|revert/i;
const textsOf = (marks) => marks.map((mark) => markText(mark.annotator, mark.step, mark)).sort();

class World {
  readonly model = new LabelModel();
  readonly done = new Set<string>();
  private readonly root = tempFolder({ 'data/0.jsonl': '' });
  private readonly random: () => number;
  private readonly queues: Record<string, string> = {};
  private rows = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => rawRow(name, [1, 2]));
  private file = 'data/0.jsonl';
  private serial = 0;
  private readonly windows = [];
  /** It never labels, and reads everything afresh. */
  private auditor;

  constructor(seed: number) {
    this.random = seededRandom(seed);
  }

  async start() {
    this.write();
    this.auditor = await this.open();
    for (const kind of ['Hunt', 'Estimate'])
      this.queues[kind.toLowerCase()] = await this.auditor.view(`review.start${kind}`, {
        size: 9,
        seed: 1,
        filter: '',
      });
    for (const id of [0, 1]) this.windows.push({ id, engine: await this.open(), blind: false });
  }

  async turn() {
    const window = this.pick(this.windows);
    const weights = {
      move: 7,
      label: 12,
      note: 4,
      skip: 2,
      undo: 7,
      redo: 4,
      blind: 2,
      editFile: 2,
      rename: 1,
      import: 1,
      restart: 1,
    };
    const name = this.pick(Object.entries(weights).flatMap(([each, weight]) => Array(weight).fill(each)));
    await this[window.screen ? name : 'move'](window);
    this.done.add(name);
    await this.deliverNotices();
    await this.checkSaved();
    for (const each of this.windows) await this.checkWindow(each);
  }

  async move(window) {
    const view = this.pick(window.blind ? ['list', 'estimate'] : ['list', 'hunt', 'estimate']);
    const position = this.pick([0, 1, 2]);
    const item = await this.load(window, { view, position });
    window.screen = item && {
      view,
      position: item.position ?? position,
      shown: item.view,
      step: item.step ?? this.pick([0, 1]),
    };
  }

  label = (window) => this.save(window, { label: this.pick([1, 0, -1, null]) });
  note = (window) => this.save(window, { note: `note ${++this.serial}` });
  skip = (window) => this.save(window, { skip: this.pick([`skip ${++this.serial}`, null]) });
  undo = (window) => this.revert(window, 'undo');
  redo = (window) => this.revert(window, 'redo');

  async blind(window) {
    window.blind = !window.blind;
    await window.engine.view('dataset.configure', { blind: window.blind });
    await this.move(window);
  }

  /** Half the time a key is pressed before the window has heard of the change. */
  async editFile(window) {
    const [row] = this.rows.splice(Math.floor(this.random() * this.rows.length), 1);
    const change = this.rows.length < 4 ? 'reorder' : this.pick(['delete', 'reword', 'reorder']);
    if (change !== 'delete')
      this.rows.unshift(change === 'reword' ? { ...row, question: `${row.question}?` } : row);
    this.write();
    if (this.random() < 0.5) await this.label(window);
  }

  rename() {
    renameSync(join(this.root, this.file), join(this.root, (this.file = `data/${++this.serial}.jsonl`)));
  }

  async import({ screen: { shown, step } }) {
    const fields = { label: this.pick([1, 0, -1]), note: `secret ${++this.serial}` };
    const time = new Date(this.serial * 1000).toISOString();
    const event = { rollout: shown.id, step, annotator: 'annotator-b', time, ...fields };
    // One's own old label, from a machine whose clock was wrong, must not replace what one has stored.
    const own = shown.marks.filter(
      ({ annotator, step }) => annotator === 'annotator-a' && step !== null && shown.blind === false,
    );
    const ahead = own.map((mark) => ({
      rollout: shown.id,
      step: mark.step,
      label: 1,
      annotator: mark.annotator,
      time: `${2099 + this.serial}-01-01T00:00:00Z`,
    }));
    writeFileSync(join(this.root, 'events.jsonl'), toJsonLines([event, ...ahead]));
    expect(await runCli(['labels', 'import', 'events.jsonl'], { cwd: this.root })).toMatchObject({ code: 0 });
    this.model.importOthers(shown.question, step, fields);
    this.ids.set(shown.id, shown.question);
  }

  async restart(window) {
    window.engine.session.close();
    this.model.close(window.id);
    Object.assign(window, { engine: await this.open(), blind: false, screen: undefined, summary: undefined });
  }

  /** The question behind each id that was labelled. */
  private readonly ids = new Map<string, string>();

  private async save(window, fields: Fields) {
    const { view, shown } = window.screen;
    const step = 'skip' in fields ? null : window.screen.step;
    const params = {
      rollout: shown.id,
      edits: [{ step, ...fields }],
      blind: shown.blind,
      queue: this.queues[view],
    };
    shown.marks = await this.ask(window, view === 'list' ? 'labels.edit' : 'review.answer', params);
    this.model.edit(window.id, view, shown.question, step, fields);
    this.ids.set(shown.id, shown.question);
  }

  private async revert(window, direction) {
    const { view } = window.screen;
    const reverted = await this.ask(window, 'labels.revert', { direction, queue: this.queues[view] });
    const outcome = this.model.revert(window.id, view, direction);
    expect(reverted ? (reverted.changed ? 'changed' : 'kept') : 'nothing').toBe(outcome);
    this.done.add(`${direction} ${outcome}`);
  }

  private async load(window, { view, position }) {
    if (view !== 'list') return this.ask(window, 'review.item', { queue: this.queues[view], position });
    await this.ask(window, 'list.query', { filter: '', sort: 'file', edition: 0 });
    return this.ask(window, 'list.item', { position });
  }

  /** A window asks again only where a notice tells it to, as its page does. */
  private async deliverNotices() {
    vi.advanceTimersByTime(1000);
    // What the poll has begun to index ends here.
    for (const { session } of [this.auditor, ...this.windows.map(({ engine }) => engine)]) {
      const { signal } = new AbortController();
      await (
        await session.editors.get('editor').settled(signal)
      ).content({ signal, report: () => undefined });
    }
    vi.advanceTimersByTime(300);
    for (const window of this.windows) {
      const topics = window.engine.notices.splice(0).map(({ topic }) => topic);
      if (window.summary && !topics.includes('labels') && !topics.includes('dataset')) continue;
      window.summary = await this.ask(window, 'dataset.summary', {});
      if (window.screen) await this.refresh(window);
    }
  }

  private async refresh(window) {
    const { view, position, shown, step } = window.screen;
    const find = { id: shown.id, row: shown.row };
    const listed = await this.ask(window, 'list.query', { filter: '', sort: 'file', edition: 0, find });
    expect(listed.gone).toBe(!this.rows.some(({ question }) => question === shown.question));
    if (listed.gone) return void (window.screen = undefined);
    const item = await this.load(window, { view, position: view === 'list' ? listed.position : position });
    expect([item.view.id, item.step ?? step]).toEqual([shown.id, step]);
    window.screen.shown = item.view;
  }

  /** Each mark is on the step that was shown, in the data set or listed as detached, and there is no other. */
  private async checkSaved() {
    await this.auditor.view('list.query', { filter: '', sort: 'file', edition: 0 });
    const views = await Promise.all(this.rows.map((_, position) => this.auditor.stop(position)));
    const { detached } = await this.auditor.view('dataset.problems');
    const found = [
      ...views.map(({ question, marks }) => [question, textsOf(marks)]),
      ...detached.first.map(({ id, marks }) => [this.ids.get(id), textsOf(marks)]),
    ];
    const marked = (entries) => Object.fromEntries(entries.filter(([, marks]) => marks.length > 0));
    expect(marked(found)).toEqual(marked(this.model.questions.map((each) => [each, this.model.marks(each)])));
    for (const { summary } of this.windows) expect(summary.detached).toBe(detached.count);
    if (detached.count > 0) this.done.add('detached');
  }

  private async checkWindow(window) {
    if (!window.screen) return;
    const { view, shown, position } = window.screen;
    const estimate = view === 'estimate';
    const annotator = estimate || window.blind ? 'annotator-a' : undefined;
    expect(textsOf(shown.marks)).toEqual(
      this.model
        .marks(shown.question, { estimate, annotator })
        .filter((text) => Number(text.split('|')[1]) < shown.steps.length),
    );
    if (!window.blind || this.random() > 0.2) return;
    const params = {
      id: shown.id,
      rollout: shown.id,
      step: 0,
      index: 0,
      position,
      start: 0,
      count: 9,
      size: 9,
      blind: false,
      to: 'unlabelled',
      filter: '',
      sort: 'file',
      edition: 0,
    };
    for (const [name, { reach }] of Object.entries(calls)) {
      if (reach !== 'blind-view')
        await expect(window.engine.view(name, params)).rejects.toThrow(/hidden in blind mode|no call/);
      else if (!changesState.test(name)) {
        for (const queue of Object.values(this.queues)) {
          const reply = await window.engine.view(name, { ...params, queue }).catch(({ message }) => message);
          expect(`${name} ${JSON.stringify(reply)}`).not.toMatch(hidden);
        }
      }
    }
    this.done.add('every call');
  }

  private async ask({ engine, blind }, name: string, params) {
    const reply = await engine.view(name, params);
    if (blind || params.queue === this.queues.estimate)
      expect(`${name} ${JSON.stringify(reply)}`).not.toMatch(hidden);
    return reply;
  }

  private async open() {
    const engine = openEngine(this.root, [join(this.root, 'data')]);
    await engine.view('dataset.problems');
    return engine;
  }

  private write() {
    writeFileSync(join(this.root, this.file), toJsonLines(this.rows));
  }

  private pick<Item>(items: Item[]) {
    return items[Math.floor(this.random() * items.length)];
  }
}

test.each(seeds)('random turns with seed %i lose, misplace and give away nothing', async (seed) => {
  const world = new World(seed);
  await world.start();
  for (let turn = 0; turn < turns; turn++) await world.turn();
  // The usual seeds must go on reaching the rare cases.
  const rare = ['undo kept', 'redo changed', 'detached', 'import', 'rename', 'restart', 'every call'];
  if (seed <= 3) expect([...world.done]).toEqual(expect.arrayContaining(rare));
});
