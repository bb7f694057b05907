import type { ReactElement } from 'react';
import { runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { Button } from '../../ui/controls';
import { Loaded } from '../../ui/layout';
import { TabBar } from '../../ui/tab-bar';
import { AgreementTab } from './agreement-tab';
import type { LeadPlace } from './lead-place';
import { LeadTask } from './lead-task';

/** One of the lead's tasks, perhaps at a row. Without one, the Agreement tab shows. */
const taskTitles = {
  ...{ disputed: 'Adjudicate', all: 'Rollouts', open: 'Open Steps' },
  ...{ gold: 'Gold Answers', audit: 'Audit', assignment: '' },
};

export function LeadView({ revision, place }: { revision?: string; place?: LeadPlace }): ReactElement {
  const { show } = useView();
  // Only an audit shows running figures. In the other tasks, a new report after each label would slow the keys.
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
      <TabBar
        label="Eval set"
        tabs={tabs.map((tab) => ({
          id: tab?.kind ?? '',
          title: tab ? taskTitles[tab.kind] : 'Agreement',
          count: tab?.kind === 'disputed' ? disputed : undefined,
          place: tab,
        }))}
        current={place?.kind ?? ''}
        onPick={(tab) => go(tab.place)}
      >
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
      </TabBar>
      <Loaded state={state}>
        {(report) =>
          place ? (
            <LeadTask
              key={JSON.stringify(place)}
              place={place}
              report={report}
              revision={revision}
              onLeave={() => go()}
            />
          ) : (
            <AgreementTab report={report} go={go} />
          )
        }
      </Loaded>
    </>
  );
}
