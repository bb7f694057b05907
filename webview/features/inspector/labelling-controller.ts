import { isCancellation, messageOf } from '../../../extension/domain/errors';
import type { KeyAction } from '../../../extension/domain/keys';
import { labelsOf, type MarkEdit } from '../../../extension/domain/marks';
import type { RolloutId } from '../../../extension/domain/rollout';
import { plural } from '../../../extension/domain/wording';
import type { RolloutView } from '../../../extension/protocol/views';
import { call } from '../../host/client';
import { HeldStore } from './held-store';
import { labelKeys, marksAtOnce, restEdits, restKeys } from './label-keys';
import { send } from './outbox';
import { ReadingPause } from './reading-pause';
import type { Place, ItemSource } from './item-source';

export type Prompt = 'tag' | 'note' | 'skip' | 'help';

export interface LabellingState {
  /** −1 until an item is loaded. */
  position: number;
  /** Its marks only ever hold what is saved. */
  view?: RolloutView;
  step: number;
  matched: number[];
  /** True once something has been saved. */
  saved: boolean;
  /** True when the last label or move ran off the source's end. */
  ended: boolean;
  /** True from when the controller moves on by itself until what it brought can have been read. */
  paused: boolean;
  /** How many keys in a row came during that pause, and did nothing. */
  ignoredKeys: number;
  /** True where the last rollout left its file while it was on screen, until the next move. */
  replaced?: boolean;
  prompt?: Prompt;
  rawText: boolean;
  notice?: string;
  error?: string;
}

/** The rollout and step in focus. Keys are carried out in order, so fast typing never labels the wrong step. */
export class LabellingController {
  readonly store = new HeldStore<LabellingState>({
    position: -1,
    step: 0,
    matched: [],
    saved: false,
    ended: false,
    paused: false,
    ignoredKeys: 0,
    rawText: false,
  });
  private readonly pause = new ReadingPause((paused) => this.set({ paused }));
  private turn = Promise.resolve();
  private writes = 0;
  /** The step that the last key labelled negative. The focus has moved on, but a tag is meant for that step. */
  private untagged?: Required<Place>;
  /** Where the focus returns once that step has its tag. */
  private afterTag?: Required<Place>;

  constructor(public source: ItemSource) {}

  get state(): LabellingState {
    return this.store.read();
  }

  readonly act = (action: KeyAction): void => {
    // The filter takes the focus at once, or what is typed next would be read as more keys.
    if (action === 'filter' || action === 'guideline') return this.source.onAction?.(action);
    const { prompt } = this.state;
    // A key that was typed before a prompt could open was meant for the prompt.
    this.inTurn(() =>
      this.state.prompt && !prompt && marksAtOnce(action) ? this.ignoreKey() : this.perform(action),
    );
  };

  /** Shows an item. Where there is none, the controller is cleared. */
  goTo(position: number, step?: number): void {
    this.inTurn(async () => {
      this.resume();
      if (!(await this.move({ position, step }))) this.set({ position: -1, view: undefined, ended: true });
    });
  }

  /** Tells the controller that a rollout has moved, as it does when rows are added to the list. */
  reposition(rollout: RolloutId, position: number): void {
    this.inTurn(() => {
      if (this.state.view?.id !== rollout || this.state.position === position) return;
      this.untagged = this.afterTag = undefined;
      this.set({ position });
    });
  }

  /** Shows what now stands where a rollout stood that has left its file. */
  replace(rollout: RolloutId, position: number): void {
    this.inTurn(async () => {
      if (this.state.view?.id !== rollout) return;
      this.untagged = undefined;
      await this.pause.around(async () => {
        if (!(await this.move({ position })) && !(await this.move({ position }, true)))
          this.set({ position: -1, view: undefined, ended: true });
      });
      this.set({ replaced: true });
    });
  }

  focusStep(step: number): void {
    if (step === this.state.step || this.source.oneStep) return;
    this.untagged = this.afterTag = undefined;
    this.set({ step, prompt: undefined });
  }

  /** Opens a prompt on the focused step, or on its rollout. */
  openPrompt(prompt: Prompt): void {
    this.inTurn(() => this.set({ prompt }));
  }

  closePrompt(): void {
    const { afterTag } = this;
    this.set({ prompt: undefined });
    if (afterTag) this.inTurn(() => this.focusPlace(afterTag));
    this.afterTag = undefined;
  }

  skip(reason: string): void {
    this.edit([{ step: null, skip: reason }]);
    this.inTurn(() => this.moveOn());
  }

  /** Saves an edit to the rollout on screen. */
  edit(edits: MarkEdit[]): void {
    const { view, prompt } = this.state;
    if (prompt) this.closePrompt();
    if (view) this.save(view, edits);
  }

  /** Saves an edit to a rollout that was on screen, and may have left it. */
  save(view: RolloutView, edits: MarkEdit[]): void {
    const { save } = this.source;
    // A move is drawn together with the label that caused it.
    this.store.hold();
    void send({
      view,
      edits,
      save: async (edits) => {
        this.writes++;
        const marks = await (save?.(view, edits) ??
          call('labels.edit', { rollout: view.id, edits, blind: view.blind }));
        const shown = this.state.view;
        this.set({ saved: true, view: shown?.id === view.id ? { ...shown, marks } : shown });
        this.store.draw();
      },
    });
  }

  /** Takes in new scores and others' labels. It never holds up a key. */
  async refresh(): Promise<void> {
    const { view } = this.state;
    if (!view) return;
    const writes = this.writes;
    const fresh = await (
      this.source.refresh?.(view) ?? call('rollout.view', { id: view.id, row: view.row, blind: view.blind })
    ).catch(() => undefined);
    if (fresh && this.state.view?.id === fresh.id && writes === this.writes) this.set({ view: fresh });
  }

  private set(changes: Partial<LabellingState>): void {
    this.store.write({ ...this.state, ...changes });
  }

  /** What the user chooses to do ends the pause, unless it comes amid a run of ignored keys. */
  private resume(): void {
    const { notice, ignoredKeys, paused } = this.state;
    if (paused && ignoredKeys > 0) return;
    if (paused) this.pause.end();
    if (notice || ignoredKeys > 0) this.set({ notice: undefined, ignoredKeys: 0 });
  }

  private inTurn(work: () => void | Promise<void>): void {
    this.turn = this.turn
      .then(work)
      .catch((error: unknown) => this.set({ error: isCancellation(error) ? undefined : messageOf(error) }));
  }

  private async move({ position: from, step }: Place, backward = false): Promise<boolean> {
    const item = from < 0 ? undefined : await this.source.load(from, backward);
    if (!item) return false;
    const { view, matched = [], position = from } = item;
    this.untagged = this.afterTag = undefined;
    const unlabelled = labelsOf(view.marks, view.annotator, view.steps.length).indexOf(null);
    const focus = Math.min(step ?? matched.at(0) ?? Math.max(0, unlabelled), view.steps.length - 1);
    this.set({
      position,
      view,
      matched,
      step: focus,
      ended: false,
      replaced: false,
      prompt: undefined,
      error: undefined,
    });
    return true;
  }

  private async focusPlace(place: Required<Place>): Promise<void> {
    if (place.position === this.state.position) this.focusStep(place.step);
    else await this.pause.around(async () => void (await this.move(place)));
  }

  private async tagEarlier(place: Required<Place>): Promise<void> {
    const { position, step } = this.state;
    await this.focusPlace(place);
    this.afterTag = { position, step };
    this.set({ prompt: 'tag' });
  }

  private ignoreKey(): void {
    if (this.state.paused) this.pause.prolong();
    this.set({ ignoredKeys: this.state.ignoredKeys + 1 });
  }

  private async next(): Promise<void> {
    if (!(await this.move({ position: this.state.position + 1 })))
      this.set({ ended: true, notice: 'This is the last one.' });
  }

  /** The user did not ask for this move, so the keys that follow it may have been meant for what stood there. */
  private moveOn(): Promise<void> {
    return this.pause.around(() => this.next());
  }

  private async perform(action: KeyAction): Promise<void> {
    const { view, step, position, paused } = this.state;
    const { untagged } = this;
    this.untagged = undefined;
    if (action === 'tag' && untagged) return this.tagEarlier(untagged);
    if (paused && marksAtOnce(action)) return this.ignoreKey();
    // An arrow between steps that is typed ahead was meant for the last rollout too.
    if (!paused || (action !== 'nextStep' && action !== 'previousStep')) this.resume();
    if (action === 'undo' || action === 'redo') return this.revert(action);
    if (action === 'help') return this.set({ prompt: this.state.prompt === 'help' ? undefined : 'help' });
    if (!view) return;
    const last = view.steps.length - 1;
    const [label, restLabel] = [labelKeys[action], restKeys[action]];
    if (label !== undefined) {
      this.edit([{ step, label }]);
      if (this.source.advance === 'step' && step < last) this.focusStep(step + 1);
      else await this.moveOn();
      const isTagged = view.marks.some(
        (mark) => mark.step === step && mark.annotator === view.annotator && mark.tag,
      );
      if (label === -1 && !isTagged) this.untagged = { position, step };
      return;
    }
    if (restLabel !== undefined) {
      if (this.source.oneStep) return;
      this.edit(restEdits(view, step, restLabel));
      return this.moveOn();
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
        return void (await this.move({ position: position - 1 }, true));
      default:
        return this.seek(action === 'nextUnlabelled' ? 'unlabelled' : 'disagreement');
    }
  }

  private async seek(to: 'unlabelled' | 'disagreement'): Promise<void> {
    if (!this.source.seek) return;
    const { position, step } = this.state;
    const place = await this.source.seek(to, { position, step });
    if (!place || !(await this.move(place)))
      this.set({ notice: to === 'unlabelled' ? 'No unlabelled step is left.' : 'There is no disagreement.' });
  }

  private async revert(direction: 'undo' | 'redo'): Promise<void> {
    const change = await (this.source.revert?.(direction) ??
      call('labels.revert', { direction, queue: this.source.queue }));
    if (!change) return this.set({ notice: `There is nothing to ${direction}.` });
    const position = await this.source.locate(change.rollout, change.step);
    const shown = position !== undefined && (await this.move({ position, step: change.step ?? undefined }));
    const done = change.changed === 0 ? `Not ${direction}ne` : direction === 'undo' ? 'Undone' : 'Redone';
    const kept = change.kept
      ? ` ${plural(change.kept, 'step has', 'steps have')} a newer mark, which stays.`
      : '';
    this.set({ notice: `${done}${shown ? '' : ', on a rollout that is not in this list'}.${kept}` });
    if (!shown) await this.refresh();
  }
}
