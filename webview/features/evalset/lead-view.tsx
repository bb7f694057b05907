import type { ReactElement } from 'react';
import { formatCount } from '../../../extension/domain/wording';
import type { DeskName } from '../../../extension/protocol/calls/evalset';
import { runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { Button } from '../../ui/controls';
import { Loaded } from '../../ui/layout';
import { AgreementTab } from './agreement-tab';
import { LeadDesk } from './lead-desk';

/** One of the lead's desks, perhaps at a row. Without one, the Agreement tab shows. */
export type LeadPlace = DeskName & { row?: number };

const deskTitles = {
  ...{ disputed: 'Adjudicate', all: 'Rollouts', open: 'Open Steps' },
  ...{ gold: 'Gold Answers', audit: 'Audit', share: '' },
};

export function LeadView({ revision, place }: { revision?: string; place?: LeadPlace }): ReactElement {
  const { show } = useView();
  // Only an audit shows running figures. At the other desks, a new report after each label would slow the keys.
  const following = !place || place.kind === 'audit';
  const state = useCall('evalset.report', following ? { revision } : {}, {
    topics: ['evalset'],
    keepPrevious: true,
  });
  const go = (argument?: LeadPlace): void => show({ argument });
  const tabs: (LeadPlace | undefined)[] = [undefined, { kind: 'disputed' }, { kind: 'all' }];
  if (!tabs.some((tab) => tab?.kind === place?.kind)) tabs.push(place);
  const disputed = (following && state.data?.steps.disputed) || 0;
  return (
    <>
      <div className="tab-bar">
        <div role="tablist" aria-label="Eval set">
          {tabs.map((tab) => (
            <button
              key={tab?.kind ?? ''}
              type="button"
              role="tab"
              aria-selected={tab?.kind === place?.kind}
              onClick={({ currentTarget }) => {
                // The tab would keep the arrow keys from the desk.
                currentTarget.blur();
                go(tab);
              }}
            >
              {tab ? deskTitles[tab.kind] : 'Agreement'}
              {tab?.kind === 'disputed' && disputed > 0 && (
                <span className="tab-count">{formatCount(disputed)}</span>
              )}
            </button>
          ))}
        </div>
        <div className="tab-bar-side set-actions">
          <Button secondary onClick={() => runCommand('writePacks')}>
            Write Packs…
          </Button>
          <Button secondary onClick={() => runCommand('importReturns')}>
            Import Labels…
          </Button>
          <Button
            secondary={state.data?.ready !== state.data?.rollouts}
            onClick={() => runCommand('exportEvalSet')}
          >
            Export…
          </Button>
        </div>
      </div>
      <Loaded state={state}>
        {(report) =>
          place ? (
            <LeadDesk key={JSON.stringify(place)} place={place} report={report} onLeave={() => go()} />
          ) : (
            <AgreementTab report={report} go={go} />
          )
        }
      </Loaded>
    </>
  );
}
