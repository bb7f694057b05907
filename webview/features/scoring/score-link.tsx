import type { ReactNode } from 'react';
import type { RolloutView } from '../../../extension/protocol/views';
import { runCommand } from '../../host/client';
import { LinkButton } from '../../ui/controls';

/** Offered until a model's scores are on show for this rollout. */
export function ScoreLink({ view }: { view: RolloutView }): ReactNode {
  if (view.scores?.some(({ chosen, scores, set }) => chosen && scores && set.kind !== 'synthetic'))
    return null;
  return (
    <LinkButton title="Score this rollout with a model" onClick={() => runCommand('scoreRollout', view.id)}>
      Score
    </LinkButton>
  );
}
