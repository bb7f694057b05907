import { useEffect, useState, type ReactElement } from 'react';
import type { DatasetSummary } from '../../../extension/protocol/views';
import { call } from '../../host/client';
import { NumberField, Select } from '../../ui/controls';

export function ModelControls({ summary }: { summary: DatasetSummary }): ReactElement | null {
  // The slider moves at once, ahead of the engine's answer.
  const [threshold, setThreshold] = useState(summary.threshold);
  useEffect(() => setThreshold(summary.threshold), [summary.threshold]);
  if (summary.scoreSets.length === 0) return null;
  const unchosen = summary.scoreSet === undefined ? [{ key: '', name: 'Choose a set…' }] : [];
  return (
    <>
      <Select
        label="Scores"
        value={summary.scoreSet ?? ''}
        options={[...unchosen, ...summary.scoreSets].map(({ key, name }) => ({ value: key, label: name }))}
        onChange={(scoreSet) => void call('dataset.configure', { scoreSet })}
      />
      <NumberField
        slider
        label="Threshold"
        title="The model calls a step positive from this score up."
        {...{ min: 0, max: 1, step: 0.01, value: threshold }}
        onChange={(value) => {
          setThreshold(value);
          void call('dataset.configure', { threshold: value });
        }}
      />
    </>
  );
}
