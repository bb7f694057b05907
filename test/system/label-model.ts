// What labels should do, said as simply as possible. It shares no code with the product.

export interface Fields {
  label?: number | null;
  note?: string;
  skip?: string;
}

type Scope = 'shared' | 'estimate';
type Entry = Fields & { given: number };
type Slot = Partial<Record<Scope, Entry>>;

interface Action {
  /** Undefined once its window has closed. */
  window?: number;
  view: string;
  slot: Slot;
  scope: Scope;
  before?: Entry;
  after: Entry;
  undone?: boolean;
}

const isEmpty = ({ label = null, note, skip }: Fields) => label === null && !note && !skip;

export const markText = (annotator: string, step: number | null, { label = null, note, skip }: Fields) =>
  [annotator, step, label, note, skip].join('|');

export class LabelModel {
  /** By the rollout's question, then by annotator and step. */
  private readonly rollouts = new Map<string, Map<string, Slot>>();
  private actions: Action[] = [];
  private clock = 0;

  get questions() {
    return [...this.rollouts.keys()];
  }

  /** An Estimate shows its own marks. Anywhere else, the one given last holds. */
  marks(question: string, { estimate = false, annotator = undefined as string | undefined } = {}) {
    return [...(this.rollouts.get(question) ?? [])]
      .map(([key, slot]) => ({
        key: JSON.parse(key),
        mark: (estimate ? slot.estimate : current(slot)) ?? {},
      }))
      .filter(({ key, mark }) => !isEmpty(mark) && (annotator ?? key[0]) === key[0])
      .map(({ key, mark }) => markText(key[0], key[1], mark))
      .sort();
  }

  edit(window: number, view: string, question: string, step: number | null, fields: Fields) {
    const slot = this.slot(question, 'annotator-a', step);
    const scope = view === 'estimate' ? view : 'shared';
    const shown = scope === 'estimate' ? slot.estimate : current(slot);
    const keepsPlace = scope === 'estimate' && fields.label === undefined && typeof shown?.label === 'number';
    const after = { ...shown, ...fields, given: keepsPlace ? slot.estimate.given : ++this.clock };
    this.actions = this.actions.filter((action) => !(action.undone && isOwn(action, window, view)));
    this.actions.push({ window, view, slot, scope, before: slot[scope], after });
    slot[scope] = after;
  }

  revert(window: number, view: string, direction: 'undo' | 'redo') {
    const undoing = direction === 'undo';
    const own = this.actions.filter((action) => isOwn(action, window, view) && !action.undone === undoing);
    const action = undoing ? own.at(-1) : own.at(0);
    if (!action) return 'nothing';
    const [from, to] = undoing ? [action.after, action.before] : [action.before, action.after];
    if (action.slot[action.scope] !== from) {
      this.actions.splice(this.actions.indexOf(action), 1);
      return 'kept';
    }
    action.slot[action.scope] = to;
    action.undone = undoing;
    return 'changed';
  }

  close(window: number) {
    for (const action of this.actions) if (action.window === window) action.window = undefined;
  }

  importOthers(question: string, step: number, fields: Fields) {
    this.slot(question, 'annotator-b', step).shared = { ...fields, given: ++this.clock };
  }

  private slot(question: string, annotator: string, step: number | null) {
    const slots = this.rollouts.get(question) ?? new Map<string, Slot>();
    const key = JSON.stringify([annotator, step]);
    this.rollouts.set(question, slots.set(key, slots.get(key) ?? {}));
    return slots.get(key);
  }
}

const isOwn = (action: Action, window: number, view: string) =>
  action.view === view && (action.window ?? window) === window;

function current({ shared, estimate }: Slot): Fields | undefined {
  if (!shared || !estimate || shared.given > estimate.given) return shared ?? estimate;
  return {
    label: estimate.label ?? shared.label,
    note: shared.note ?? estimate.note,
    skip: shared.skip ?? estimate.skip,
  };
}
