import type { ReactElement } from 'react';
import { describeDetached } from '../../../extension/domain/label-wording';
import {
  describeCorrections,
  describeRule,
  effects,
  type Effect,
} from '../../../extension/domain/review/corrections';
import { formatCount } from '../../../extension/domain/wording';
import { runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { LinkButton } from '../../ui/controls';
import { DataTable } from '../../ui/data-table';
import { Loaded } from '../../ui/layout';

/** What human labels would change, and by what rule. Each count opens its steps. `brief` leaves out the prose. */
export function CorrectionsPreview({ brief }: { brief?: boolean }): ReactElement {
  const { show } = useView();
  const preview = useCall('corrections.preview', {}, { topics: ['labels'] });
  return (
    <Loaded state={preview}>
      {({ steps, filters, ...rest }) => {
        const found = (Object.keys(effects) as Effect[]).filter((effect) => steps[effect] > 0);
        return (
          <>
            {found.length === 0 ? (
              <p>
                No step of this data set has a human label yet, so nothing changes.{' '}
                {describeDetached(rest.detached)}
              </p>
            ) : (
              <DataTable
                title="What human labels change"
                note={!brief && describeCorrections({ steps, ...rest })}
                rows={found}
                columns={[
                  { title: 'Effect', text: (effect) => effects[effect] },
                  {
                    title: 'Steps',
                    text: (effect) => formatCount(steps[effect]),
                    value: (effect) => steps[effect],
                    pick: (effect) => () => show({ filter: filters[effect] }),
                  },
                ]}
              />
            )}
            <p className="muted">
              {!brief && describeRule(rest.rule)}{' '}
              <LinkButton onClick={() => runCommand('chooseCorrectionRule')}>Change the rule…</LinkButton>
            </p>
          </>
        );
      }}
    </Loaded>
  );
}
