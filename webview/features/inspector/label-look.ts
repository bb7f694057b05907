import { labelNames, type StepLabel } from '../../../extension/domain/rollout';

export const labelOrder: StepLabel[] = [1, 0, -1];

const icons = { positive: 'add', neutral: 'circle-large', negative: 'remove' };

/** A label's name is also its tone and its key's action. */
export function labelLook(label: StepLabel): { name: keyof typeof icons; icon: string } {
  return { name: labelNames[label], icon: icons[labelNames[label]] };
}
