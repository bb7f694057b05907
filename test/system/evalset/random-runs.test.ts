import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../extension/domain/random';
import { openEngine } from '../../fixtures/engine';
import { annotatorAt, plannedSet } from '../../fixtures/eval-set';
import { parseJsonLines, tempFolder } from '../../support/temp';
import {
  isDone,
  noWork,
  ReferenceModel,
  steps,
  type Label,
  type ModelSplit,
  type Work,
} from './reference-model';

const names = ['a', 'b', 'c'];
/** The others share the lead's folder. */
const withPack = 'c';
const actionsInRun = 200;

/** The real engine beside the reference model. Each action does the same to both. */
async function startRun(seed: number) {
  const random = seededRandom(seed);
  const pick = <Item>(items: readonly Item[]) => items[Math.floor(random() * items.length)];
  const anyLabel = () => pick<Label>([1, 1, 1, -1, -1, 0]);
  const set = await plannedSet({ annotators: names, overlap: 3, size: 6, splitSize: 3, gold: 2, seed });
  const { path } = set;
  const plan = set.plan();
  const ids: string[] = plan.rollouts.map(({ id }) => id);
  const rows = [...ids.keys()];
  const goldRows = rows.filter((row) => plan.rollouts[row].gold);
  const splits: ModelSplit[] = plan.splits.map(({ annotator, number, rows }) => ({
    ...{ name: `${annotator}/${number}`, annotator, rows },
    ...{ sentBack: false, sent: new Map(), drafted: new Map() },
  }));
  const model = new ReferenceModel(ids.length, splits);
  const windows = [set.lead, openEngine(set.root, [path])];
  const lead = (name: string, params?: object) => pick(windows).view(name, params);

  const [post, laptop] = [tempFolder(), tempFolder()];
  const sendPack = async () => {
    const packs = await set.lead.host('evalset.writePacks', { path, out: post });
    return openEngine(laptop, [path]).host('evalset.openPack', { pack: packs[names.indexOf(withPack)] });
  };
  const editors = { a: set.annotator('a'), b: set.annotator('b'), c: annotatorAt(laptop, await sendPack()) };
  const own: Record<string, Work[]> = { ...model.received, [withPack]: rows.map(noWork) };
  const returns: string[] = [];

  const vote = async (name: string, row: number, edited: number[]) => {
    const edits = edited.map((step) => ({ step, label: anyLabel() }));
    await editors[name].edit(ids[row], ...edits);
    for (const { step, label } of edits) own[name][row].labels[step] = label;
    own[name][row].skip = undefined;
  };
  const handIn = async () => {
    const out = join(post, `${returns.length}.jsonl`);
    await editors[withPack].host('evalset.writeReturn', { path: editors[withPack].path, out });
    await set.lead.host('evalset.import', { path, files: [out] });
    returns.push(out);
    model.received[withPack] = structuredClone(own[withPack]);
  };
  const auditOf = async (split: ModelSplit) => {
    const task = { kind: 'audit', split: split.name };
    return { task, sample: (await lead('evalset.items', { task })).map(({ row }) => row) as number[] };
  };
  const accept = async (split: ModelSplit) => {
    const { sample } = await auditOf(split);
    const judging = lead('evalset.judge', { split: split.name, accepted: true, note: '' });
    if (!model.mayAccept(split, sample)) return expect(judging).rejects.toThrow('cannot be accepted yet');
    await judging;
    Object.assign(split, { sentBack: false, sent: new Map() });
  };
  const leadEdit = (task: object, row: number, edit: object) =>
    lead('evalset.edit', { task, rollout: ids[row], edits: [edit] });

  const actions = {
    vote: () => vote(pick(names), pick(rows), [pick(steps)]),
    voteAll: () => vote(pick(names), pick(rows), steps),
    async voteAndUndo() {
      const [name, row] = [pick(names), pick(rows)];
      await editors[name].edit(ids[row], { step: pick(steps), label: anyLabel() });
      await editors[name].view('evalset.revert', { task: editors[name].task, direction: 'undo' });
    },
    note: () => editors[pick(names)].edit(pick(ids), { step: pick(steps), note: `Note ${random()}` }),
    async skipOrTakeBack() {
      const [name, row, skip] = [pick(names), pick(rows), pick(['unreadable', null])];
      await editors[name].edit(ids[row], { step: null, skip });
      own[name][row].skip = skip ?? undefined;
    },
    handIn,
    importOldFile: () => set.lead.host('evalset.import', { path, files: [pick(returns)] }),
    sendPack,
    async auditNote() {
      const split = pick(splits);
      const { task, sample } = await auditOf(split);
      const [row, step, note] = [pick(sample), pick(steps), `Note ${random()}`];
      await leadEdit(task, row, { step, note });
      split.drafted.set(`${row}.${step}`, note);
    },
    async sendBack() {
      const split = pick(splits);
      await lead('evalset.judge', { split: split.name, accepted: false, note: `Note ${random()}` });
      Object.assign(split, {
        sentBack: true,
        sent: new Map([...split.sent, ...split.drafted]),
        drafted: new Map(),
      });
    },
    accept: () => accept(pick(splits)),
    async acceptSentBack() {
      for (const split of splits.filter(({ sentBack }) => sentBack)) await accept(split);
    },
    async decide() {
      // Half of the rows are left to the votes.
      const [row, step, label] = [pick(rows.slice(0, 3)), pick(steps), anyLabel()];
      const kinds = goldRows.includes(row) ? ['gold', 'all'] : ['all', 'disputed'];
      await leadEdit({ kind: pick(kinds) }, row, { step, label });
      model.lead[row].labels[step] = label;
      model.lead[row].skip = undefined;
    },
    async leadSkipOrTakeBack() {
      const [row, skip] = [pick(rows), pick(['broken', null, null])];
      await leadEdit(pick([{ kind: 'all' }, { kind: 'audit', split: pick(splits).name }]), row, {
        step: null,
        skip,
      });
      model.lead[row].skip = skip ?? undefined;
    },
    async majority() {
      await lead('evalset.acceptMajorities');
      model.settleByMajority();
    },
    async undoMajority() {
      await lead('evalset.undoMajorities');
      model.following.clear();
    },
    async loseAndRestore() {
      rmSync(join(set.folder, pick(['votes/a.jsonl', 'decisions.jsonl', 'plan.json', '.'])), {
        recursive: true,
        force: true,
      });
      await set.lead.host('evalset.restore', { name: 'bench' });
    },
    async exportSet() {
      const out = tempFolder();
      const exporting = set.lead.host('evalset.export', { path, out, leaveOut: true });
      if (model.exported.length === 0) return expect(exporting).rejects.toThrow('No test rollout is settled');
      await exporting;
      const lines = parseJsonLines(readFileSync(join(out, 'test.jsonl'), 'utf8'));
      expect(lines.map(({ response }) => response.process_correctness)).toEqual(model.exported);
    },
  };

  const check = async () => {
    const report = await lead('evalset.report');
    const states = model.outcomes.flat().map(({ state }) => state);
    for (const [state, count] of Object.entries(report.steps))
      expect(count, state).toBe(states.filter((each) => each === state).length);
    expect(report.ready).toBe(model.exported.length);
    expect(report.annotators).toMatchObject(
      names.map((name) => ({
        done: model.received[name].filter(isDone).length,
        gold: model.goldAccuracy(name, goldRows),
      })),
    );
    const notesOf = ({ verdict }) =>
      new Map(verdict?.stepNotes.map(({ rollout, step, note }) => [`${ids.indexOf(rollout)}.${step}`, note]));
    expect(report.splits.map(notesOf)).toEqual(splits.map(({ sent }) => sent));
    const name = pick(names);
    for (const { id, marks } of await editors[name].views()) {
      const labels = steps.map((step) => marks.find((mark) => mark.step === step)?.label ?? null);
      expect({ labels, skip: marks.find(({ skip }) => skip)?.skip }, name).toEqual(
        own[name][ids.indexOf(id)],
      );
    }
    return states;
  };

  for (const name of names) for (const row of rows) await vote(name, row, random() < 0.8 ? steps : [0]);
  await handIn();
  return { next: () => pick(Object.entries(actions)), check };
}

test.for([1, 2, 3])(
  'votes, skips, audits, decisions and exports follow the reference model, seed %i',
  async (seed) => {
    const { next, check } = await startRun(seed);
    const [done, seen] = [[] as string[], new Set<string>()];
    while (done.length < actionsInRun) {
      const [name, act] = next();
      done.push(name);
      try {
        await act();
        for (const state of await check()) seen.add(state);
      } catch (cause) {
        throw new Error(`Action ${done.length} went wrong. The last were: ${done.slice(-6).join(', ')}.`, {
          cause,
        });
      }
    }
    // The run must have reached all seven states of a step, or it proves little.
    expect(seen.size).toBe(7);
  },
);
