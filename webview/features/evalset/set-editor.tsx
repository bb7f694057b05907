import { useQuery } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import { roleAt } from '../../../extension/domain/evalset/places';
import { call } from '../../host/client';
import { useView } from '../../host/view-context';
import { AnnotatorView } from './annotator-view';
import type { LeadPlace } from './lead-place';
import { LeadView } from './lead-view';
import './evalset.css';

const pollMilliseconds = 2000;

export default function SetEditor({ argument }: { argument?: unknown }): ReactElement {
  const { paths } = useView().summary;
  // Others write to a shared folder, and the command line does, without a word to this window.
  const { data: revision } = useQuery({
    queryKey: ['evalset.revision'],
    queryFn: () => call('evalset.revision', {}),
    refetchInterval: pollMilliseconds,
  });
  return roleAt(paths) === 'annotator' ? (
    <AnnotatorView revision={revision} />
  ) : (
    <LeadView revision={revision} place={argument as LeadPlace | undefined} />
  );
}
