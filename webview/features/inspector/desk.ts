import { isCancellation, messageOf } from '../../../extension/domain/errors';
import type { KeyAction } from '../../../extension/domain/keys';
import { labelsOf, type MarkEdit } from '../../../extension/domain/marks';
import type { StepLabel } from '../../../extension/domain/rollout';
import type { RolloutView } from '../../../extension/protocol/views';
import { call } from '../../host/client';
import { send, unsavedEdits, usualSaveMilliseconds } from './outbox';
import type { Place, Route } from './route';

export type Prompt = 'tag' | 'note' | 'skip' | 'help';

export interface DeskState {
  /** −1 until a stop is loaded. */
  position: number;
  /** Its marks only ever hold what is saved. */
  view?: RolloutView;
  step: number;
  matched: number[];
  /** True once something has been saved. */
  saved: boolean;
  /** True when the last label or move ran off the route's end. */
  ended: boolean;
  prompt?: Prompt;
  rawText: boolean;
  notice?: string;
  error?: string;
}

const labelKeys: Partial<Record<KeyAction, StepLabel>> = { positive: 1, neutral: 0, negative: -1 };
const restKeys: Partial<Record<KeyAction, StepLabel>> = { restPositive: 1, restNeutral: 0, restNegative: -1 };

/** The rollout and step in focus. Keys are carried out in order, so fast typing never labels the wrong step. */
export class Desk {
  state: DeskState = {
    position: -1,
    step: 0,
    matched: [],
    saved: false,
    ended: false,
    rawText: false,
  };
  private readonly listeners = new Set<() => void>();
  private turn = Promise.resolve();
  private writes = 0;
  /** Set while a move waits to be drawn together with the label that caused it. */
  private drawHeld?: number;

  constructor(public route: Route) {}

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  readonly act = (action: KeyAction): void => {
    // The filter takes the focus at once, or what is typed next would be read as more keys.
    if (action === 'filter' || action === 'guideline') this.route.onAction?.(action);
    else this.inTurn(() => this.perform(action));
  };

  /** Shows a stop. Where there is none, the desk is cleared. */
  goTo(position: number, step?: number): void {
    this.inTurn(async () => {
      if (!(await this.move({ position, step }))) this.set({ position: -1, view: undefined, ended: true });
    });
  }

  /** Tells the desk that its stop has moved, as it does when rows are added to the list. */
  reposition(position: number): void {
    this.inTurn(() => this.set({ position }));
  }

  focusStep(step: number): void {
    if (step !== this.state.step && !this.route.oneStep) this.set({ step, prompt: undefined });
  }

  closePrompt(): void {
    this.set({ prompt: undefined });
  }

  skip(reason: string): void {
    this.edit([{ step: null, skip: reason }]);
    this.act('nextRollout');
  }

  /** Saves an edit to the rollout on screen. */
  edit(edits: MarkEdit[]): void {
    const { view } = this.state;
    if (!view) return;
    const { save, queue } = this.route;
    if (this.state.prompt) this.closePrompt();
    this.drawHeld ??= window.setTimeout(this.draw, usualSaveMilliseconds);
    void send({
      view,
      edits,
      save: async (edits) => {
        this.writes++;
        const marks = await (save?.(view, edits) ??
          call('labels.edit', { rollout: view.id, edits, blind: view.blind, queue }));
        const shown = this.state.view;
        this.set({ saved: true, view: shown?.id === view.id ? { ...shown, marks } : shown });
        this.draw();
      },
    });
  }

  /** Takes in new scores and others' labels. It never holds up a key. */
  async refresh(): Promise<void> {
    const { view } = this.state;
    if (!view) return;
    const writes = this.writes;
    const fresh = await (
      this.route.refresh?.(view) ?? call('rollout.view', { id: view.id, row: view.row, blind: view.blind })
    ).catch(() => undefined);
    if (fresh && this.state.view?.id === fresh.id && writes === this.writes) this.set({ view: fresh });
  }

  private set(changes: Partial<DeskState>): void {
    this.state = { ...this.state, ...changes };
    if (this.drawHeld === undefined) this.draw();
  }

  private readonly draw = (): void => {
    clearTimeout(this.drawHeld);
    this.drawHeld = undefined;
    this.listeners.forEach((listener) => listener());
  };

  private inTurn(work: () => void | Promise<void>): void {
    this.turn = this.turn
      .then(work)
      .catch((error: unknown) => this.set({ error: isCancellation(error) ? undefined : messageOf(error) }));
  }

  private async move({ position, step }: Place): Promise<boolean> {
    const stop = position < 0 ? undefined : await this.route.load(position);
    if (!stop) return false;
    const { view, matched = [] } = stop;
    const unlabelled = labelsOf(view.marks, view.annotator, view.steps.length).indexOf(null);
    const focus = Math.min(step ?? matched.at(0) ?? Math.max(0, unlabelled), view.steps.length - 1);
    this.set({ position, view, matched, step: focus, ended: false, prompt: undefined, error: undefined });
    return true;
  }

  private async next(): Promise<void> {
    if (!(await this.move({ position: this.state.position + 1 })))
      this.set({ ended: true, notice: 'This is the last one.' });
  }

  private async perform(action: KeyAction): Promise<void> {
    if (this.state.notice) this.set({ notice: undefined });
    const { view, step, position } = this.state;
    if (action === 'undo' || action === 'redo') return this.revert(action);
    if (action === 'help') return this.set({ prompt: this.state.prompt === 'help' ? undefined : 'help' });
    if (!view) return;
    const last = view.steps.length - 1;
    const [label, restLabel] = [labelKeys[action], restKeys[action]];
    if (label !== undefined) {
      this.edit([{ step, label }]);
      return this.route.advance === 'step' && step < last ? this.focusStep(step + 1) : this.next();
    }
    if (restLabel !== undefined) {
      if (this.route.oneStep) return;
      const given = labelsOf(view.marks, view.annotator, view.steps.length);
      const onTheirWay = unsavedEdits()
        .filter((entry) => entry.view.id === view.id)
        .flatMap((entry) => entry.edits);
      for (const edit of onTheirWay)
        if (edit.step !== null && edit.label !== undefined) given[edit.step] = edit.label;
      this.edit(
        given.flatMap((had, each) =>
          each === step || (each > step && had === null) ? [{ step: each, label: restLabel }] : [],
        ),
      );
      return this.next();
    }
    switch (action) {
      case 'clear':
        return this.edit([{ step, label: null }]);
      case 'tag':
      case 'note':
      case 'skip':
        return this.set({ prompt: action });
      case 'rawText':
        return this.set({ rawText: !this.state.rawText });
      case 'nextStep':
        return this.focusStep(Math.min(last, step + 1));
      case 'previousStep':
        return this.focusStep(Math.max(0, step - 1));
      case 'nextRollout':
        return this.next();
      case 'previousRollout':
        return void (await this.move({ position: position - 1 }));
      default:
        return this.seek(action === 'nextUnlabelled' ? 'unlabelled' : 'disagreement');
    }
  }

  private async seek(to: 'unlabelled' | 'disagreement'): Promise<void> {
    if (!this.route.seek) return;
    const place = await this.route.seek(to, { position: this.state.position, step: this.state.step });
    if (!place || !(await this.move(place)))
      this.set({ notice: to === 'unlabelled' ? 'No unlabelled step is left.' : 'There is no disagreement.' });
  }

  private async revert(direction: 'undo' | 'redo'): Promise<void> {
    const change = await (this.route.revert?.(direction) ??
      call('labels.revert', { direction, queue: this.route.queue }));
    if (!change) return this.set({ notice: `There is nothing to ${direction}.` });
    const position = await this.route.locate(change.rollout, change.step);
    const shown = position !== undefined && (await this.move({ position, step: change.step ?? undefined }));
    const done = direction === 'undo' ? 'Undone' : 'Redone';
    this.set({ notice: shown ? `${done}.` : `${done}, on a rollout that is not in this list.` });
    if (!shown) await this.refresh();
  }
}
