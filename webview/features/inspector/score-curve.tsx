import { useRef, type ReactElement } from 'react';
import type { RolloutView } from '../../../extension/protocol/views';
import { useSize } from '../../ui/use-size';
import { scorerName } from './scorer-name';

const height = 64;
const [left, top, bottom] = [22, 6, 16];

/** MC and the model across the steps. A step without a measured score leaves a gap, not a zero. */
export function ScoreCurve({
  view,
  step,
  onPick,
}: {
  view: RolloutView;
  step: number;
  onPick: (step: number) => void;
}): ReactElement {
  const holder = useRef<HTMLDivElement>(null);
  const { width } = useSize(holder);
  const band = Math.max(0, width - left) / view.steps.length;
  const x = (index: number): number => left + band * (index + 0.5);
  const y = (score: number): number => top + (1 - Math.max(0, Math.min(1, score))) * (height - top - bottom);
  const series = [
    { name: 'mc', title: 'MC', scores: view.steps.map(({ mc }) => (mc?.sampled ? mc.score : undefined)) },
    { name: 'model', title: scorerName(view), scores: view.steps.map(({ model }) => model) },
  ].filter(({ scores }) => scores.some((score) => score !== undefined));
  const path = (scores: (number | undefined)[]): string =>
    scores
      .map((score, index) =>
        score === undefined ? '' : `${scores[index - 1] === undefined ? 'M' : 'L'}${x(index)} ${y(score)}`,
      )
      .join('');
  return (
    <div className="curve">
      <div ref={holder}>
        <svg
          width={width}
          height={height}
          role="img"
          aria-label={`${series.map(({ title }) => title).join(' and ')} scores across the steps`}
        >
          {[0, 1].map((level) => (
            <g key={level}>
              <text x={left - 8} y={y(level) + 3}>
                {level}
              </text>
              <path className="rule" d={`M${left} ${y(level)}H${width}`} />
            </g>
          ))}
          {view.steps.map((_, index) => (
            <g key={index} onClick={() => onPick(index)}>
              <rect
                className={index === step ? 'band focused' : 'band'}
                x={x(index) - band / 2}
                width={band}
                height={height}
              />
              {(band > 14 || index === step) && (
                <text x={x(index)} y={height - 2}>
                  {index + 1}
                </text>
              )}
            </g>
          ))}
          {series.map(({ name, scores }) => (
            <g key={name} className={`series ${name}`}>
              <path d={path(scores)} />
              {scores.map(
                (score, index) =>
                  score !== undefined && <circle key={index} cx={x(index)} cy={y(score)} r={2.5} />,
              )}
            </g>
          ))}
        </svg>
      </div>
      <div className="curve-legend muted">
        {series.map(({ name, title }) => (
          <span key={name} className={name}>
            {title}
          </span>
        ))}
      </div>
    </div>
  );
}
