import { createContext, useContext } from 'react';
import type { ViewTarget } from '../../extension/protocol/notices';
import type { DatasetSummary } from '../../extension/protocol/views';

export interface View {
  summary: DatasetSummary;
  /** The list's filter, which other tabs may offer as a scope. */
  filter: string;
  /** Goes to a tab. A filter or a sort alone goes to the list. */
  show: (target: ViewTarget) => void;
}

export const ViewContext = createContext<View | undefined>(undefined);

export function useView(): View {
  const view = useContext(ViewContext);
  if (!view) throw new Error('useView needs a ViewContext above it.');
  return view;
}
