import type { ReactElement } from 'react';
import { formatMc } from '../../../extension/domain/mc';
import type { RolloutView, StepView } from '../../../extension/protocol/views';
import { Chip } from '../../ui/controls';
import { labelLook } from './label-look';
import { scorerName } from './scorer-name';

const percent = (fraction: number): string => `${100 * Math.max(0, Math.min(1, fraction))}%`;

function Mc({ mc }: { mc: NonNullable<StepView['mc']> }): ReactElement {
  if (!mc.sampled)
    return (
      <Chip title="The generator stopped at an earlier zero, so no continuation was sampled from this step.">
        not sampled
      </Chip>
    );
  const { score, interval, low } = mc;
  const label = score > 0 ? 'positive' : 'negative';
  const range = interval && `${interval.low.toFixed(2)}–${interval.high.toFixed(2)}`;
  return (
    <span
      className={`mc tone-${low ? 'warning' : label}`}
      title={range && `95 % interval of the success rate: ${range} (Clopper–Pearson)`}
    >
      {low ? (
        <Chip
          tone="warning"
          icon="warning"
          title="So few continuations succeeded that the positive label may be luck."
        >
          low MC positive
        </Chip>
      ) : (
        <span className="mc-label">MC {label}</span>
      )}
      <span
        className="mc-bar"
        role="img"
        aria-label={`score ${score.toFixed(2)}${range ? `, interval ${range}` : ''}`}
      >
        <span className="mc-fill" style={{ width: percent(score) }} />
        {interval && (
          <span
            className="mc-interval"
            style={{ left: percent(interval.low), width: percent(interval.high - interval.low) }}
          />
        )}
      </span>
      <span className="mc-count">{formatMc(mc)}</span>
    </span>
  );
}

const disagreements = {
  'mc-positive': {
    icon: 'arrow-down',
    title: 'MC is positive and the model negative: perhaps a lucky continuation.',
  },
  'mc-zero': {
    icon: 'arrow-up',
    title: 'MC is zero and the model positive: perhaps a hard problem or a wrong reference answer.',
  },
};

export function StepScores({ view, step }: { view: RolloutView; step: number }): ReactElement {
  const { mc, model, disagreement, fileLabel } = view.steps[step];
  const chosen = view.scores?.find((entry) => entry.chosen && entry.scores);
  const verdict = disagreement && disagreements[disagreement];
  const file = fileLabel === undefined ? undefined : labelLook(fileLabel);
  return (
    <>
      {view.scores?.map(
        ({ set, scores, chosen }) =>
          !chosen &&
          scores && <Chip key={set.key} title={set.meaning}>{`${set.name} ${scores[step].toFixed(2)}`}</Chip>,
      )}
      {model !== undefined && (
        <span className={verdict ? 'model-score disagrees' : 'model-score'}>
          <Chip
            icon={verdict?.icon}
            title={[chosen?.set.name, chosen?.set.meaning, verdict?.title].filter(Boolean).join('\n')}
          >
            {scorerName(view)} {model.toFixed(2)} {verdict && 'disagrees'}
          </Chip>
        </span>
      )}
      {file && (
        <Chip tone={file.name} icon={file.icon} title="The label that the data set carries">
          file: {file.name}
        </Chip>
      )}
      {mc && <Mc mc={mc} />}
    </>
  );
}
