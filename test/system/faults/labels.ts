import type { StepLabel } from '../../../extension/domain/rollout';
import type { LabelAction } from '../../../extension/store/label-store';

export const idOf = (n: number) => n.toString(16).padStart(32, '0');

/** Labels both steps of synthetic rollout n in one action. */
export const labelOf = (n: number, annotator = 'annotator-a'): LabelAction => ({
  annotator,
  view: 'test',
  blind: false,
  target: {
    id: idOf(n),
    file: 'a.jsonl',
    rollout: { question: `Q${n}`, images: [], steps: [{ text: 'a' }, { text: 'b' }] },
  },
  edits: [0, 1].map((step) => ({ step, label: (((n + step) % 3) - 1) as StepLabel })),
});
