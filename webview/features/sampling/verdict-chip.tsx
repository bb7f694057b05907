import type { ReactElement } from 'react';
import type { Continuation } from '../../../extension/domain/continuations';
import { Chip } from '../../ui/controls';

const looks = {
  right: { tone: 'positive', icon: 'check', text: 'right' },
  wrong: { tone: 'negative', icon: 'close', text: 'wrong' },
  unreadable: { tone: 'warning', icon: 'question', text: 'no readable answer' },
  'cut-off': { tone: 'warning', icon: 'debug-disconnect', text: 'cut off' },
} as const;

export function VerdictChip({ verdict }: Pick<Continuation, 'verdict'>): ReactElement {
  const { text, ...look } = looks[verdict];
  return <Chip {...look}>{text}</Chip>;
}
