import { describe, expect, test } from 'vitest';
import { LabelLog } from '../../extension/domain/label-log';

const today = Date.parse('2027-01-04T12:00:00Z');
const [list, hunt, estimate] = [undefined, 'hunt-1', 'estimate-1'];

/** One annotator's log of one step, on a machine whose clock starts at `start`. */
function machine(start = today) {
  let now = start;
  const log = new LabelLog(() => (now += 1000));
  const edit = (queue, fields) => {
    const author = { annotator: 'a', blind: queue === estimate, queue };
    const { events, change } = log.edit(author, 'r', [{ step: 0, ...fields }]);
    log.add(events);
    return change;
  };
  const revert = (change, direction: 'undo' | 'redo' = 'undo') => {
    const events = log.revert('a', change, direction);
    log.add(events);
    return events.length;
  };
  const mark = (scope?: string) => log.marksOf('r', scope ? [scope] : undefined).at(0);
  return { log, edit, revert, mark, events: () => [...log.eventsOf('r')] };
}

describe('undo', () => {
  test('leaves a newer mark, even one with the same label', () => {
    for (const newer of [{ label: -1, note: 'why' }, { label: 1 }]) {
      const { edit, revert, mark } = machine();
      const inHunt = edit(hunt, { label: 1 });
      edit(list, newer);
      expect([revert(inHunt), mark()]).toMatchObject([0, newer]);
    }
  });

  test('goes back and forth through several actions', () => {
    const { edit, revert, mark, log } = machine();
    const changes = [edit(list, { label: 1 }), edit(list, { note: 'n' }), edit(list, { label: -1 })];
    expect(changes.toReversed().map((change) => revert(change))).toEqual([1, 1, 1]);
    expect([mark().label, mark().note, log.counts.get('a')]).toEqual([null, undefined, 0]);
    expect(changes.map((change) => revert(change, 'redo'))).toEqual([1, 1, 1]);
    expect([mark().label, mark().note, log.counts.get('a')]).toEqual([-1, 'n', 1]);
  });

  test("brings back what stood before, whichever scope's it was", () => {
    const { edit, revert, mark } = machine();
    edit(estimate, { label: 1 });
    const inList = edit(list, { label: 0 });
    revert(edit(estimate, { label: -1 }));
    expect([mark().label, mark(estimate).label]).toEqual([0, 1]);
    revert(inList);
    expect(mark()).toMatchObject({ label: 1, queue: estimate, blind: true });
  });
});

describe('scopes', () => {
  test("an Estimate neither shows nor clears the list's mark", () => {
    const { edit, mark } = machine();
    edit(list, { label: -1, note: 'sighted', tag: 'logic' });
    edit(estimate, { note: 'blind' });
    edit(estimate, { label: null });
    expect(mark(estimate)).toMatchObject({ label: null, note: 'blind', tag: undefined });
    expect(mark()).toMatchObject({ label: -1, note: 'sighted', tag: 'logic', blind: false });
  });

  test('the label given last is current, and a note does not give one again', () => {
    const { edit, mark } = machine();
    edit(list, { label: 0 });
    edit(estimate, { label: 1 });
    edit(list, { note: 'sighted' });
    expect(mark()).toMatchObject({ label: 1, queue: estimate, blind: true });
    expect(mark(estimate).note).toBeUndefined();
    edit(list, { label: null });
    edit(estimate, { note: 'blind' });
    expect([mark().label, mark(estimate).label]).toEqual([null, 1]);
  });
});

describe('a clock that says 2099', () => {
  const ahead = () => machine(Date.parse('2099-01-01T00:00:00Z'));
  const merged = (events, now = today) =>
    [events, events.toReversed()].map((order) => {
      const { log, mark } = machine(now + 3_600_000);
      for (const event of order) log.add([event]);
      return mark().label;
    });

  test('loses to a correction that had not seen it', () => {
    const [wrong, right] = [ahead(), machine()];
    wrong.edit(list, { label: 1 });
    right.edit(list, { label: -1 });
    expect(merged([...wrong.events(), ...right.events()])).toEqual([-1, -1]);
  });

  test('loses for good to a correction that had', () => {
    const [wrong, right] = [ahead(), machine()];
    wrong.edit(list, { label: 1 });
    right.edit(list, { label: 0 });
    right.log.add(wrong.events());
    right.edit(list, { label: -1 });
    expect(merged(right.events())).toEqual([-1, -1]);
    expect(merged(right.events(), Date.parse('2100-01-01'))).toEqual([-1, -1]);
    // As format version 1 stored it.
    expect(merged(right.events().map((event) => ({ ...event, after: undefined })))).toEqual([-1, -1]);
  });

  test('wins over what it had seen itself', () => {
    const [wrong, right] = [ahead(), machine()];
    right.edit(list, { label: -1 });
    wrong.log.add(right.events());
    wrong.edit(list, { label: 0 });
    wrong.edit(list, { label: 1 });
    expect(merged(wrong.events())).toEqual([1, 1]);
  });
});
