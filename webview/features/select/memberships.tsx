import type { ReactElement } from 'react';
import type { RolloutView } from '../../../extension/protocol/views';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { Chip } from '../../ui/controls';

/** Beyond this many saved selections, only those that hold the rollout are named. */
const fewSelections = 3;

export function Memberships({ view }: { view: RolloutView }): ReactElement {
  const enabled = useView().summary.hints.some(({ text }) => text.startsWith('in:'));
  const { data = [] } = useCall('select.membership', { row: view.row }, { topics: ['selections'], enabled });
  const shown = enabled ? data.filter(({ inside }) => inside || data.length <= fewSelections) : [];
  return (
    <>
      {shown.map(({ name, description, inside }) => (
        <Chip
          key={name}
          tone={inside ? 'info' : undefined}
          icon={inside ? 'check' : undefined}
          title={description}
        >
          {inside ? 'in' : 'not in'} {name}
        </Chip>
      ))}
    </>
  );
}
