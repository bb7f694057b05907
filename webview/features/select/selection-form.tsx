import type { ReactElement } from 'react';
import {
  drawsAtRandom,
  maxSeed,
  methodRules,
  methods,
  percentOf,
  presets,
} from '../../../extension/domain/selection';
import { datasetName } from '../../../extension/domain/wording';
import type { Choices } from '../../../extension/protocol/calls/select';
import { call, runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { Checkbox, Chip, IconButton, LinkButton, NumberField, Select, TextField } from '../../ui/controls';
import { Row } from '../../ui/layout';

interface FormProps {
  choices: Choices;
  change: (changes: Partial<Choices>) => void;
}

const tieOrders = [
  { value: 'file', label: 'by file order' },
  { value: 'seed', label: 'by a seed' },
] as const;

export function RankingForm({ choices: { method, ratio, alpha, seed }, change }: FormProps): ReactElement {
  const random = drawsAtRandom(method);
  const { hasMc } = useView().summary;
  return (
    <Row>
      <Select
        label="Method"
        title={`Keeps ${methodRules[method].keeps}`}
        value={method}
        options={methods.map((value) => ({ value, label: methodRules[value].name }))}
        onChange={(value) => change({ method: value })}
      />
      <NumberField
        label="Ratio"
        title="The share of each source to keep, as 0.25 or 25%"
        {...{ value: ratio, min: 0, aboveMin: true, max: 1, step: 0.01, slider: true }}
        onChange={(value) => change({ ratio: value })}
      />
      {methodRules[method].usesAlpha && (
        <NumberField
          label="α"
          title="BIS = (p(1 − p) + α) × R"
          {...{ value: alpha, min: 0, max: 1, step: 0.01, slider: true }}
          onChange={(value) => change({ alpha: value })}
        />
      )}
      {!random && (
        <Select
          label="Ties"
          value={seed === undefined ? 'file' : 'seed'}
          options={tieOrders}
          onChange={(order) => change({ seed: order === 'seed' ? 0 : undefined })}
        />
      )}
      {(random || seed !== undefined) && (
        <NumberField
          label="Seed"
          value={seed ?? 0}
          min={0}
          max={maxSeed}
          step={1}
          onChange={(value) => change({ seed: value })}
        />
      )}
      {hasMc && (
        <Row>
          <span className="muted">The paper's:</span>
          {presets.map((preset) => (
            <LinkButton
              key={preset.ratio}
              onClick={() => change({ method: 'bis', ...preset, seed: undefined })}
            >
              {percentOf(preset.ratio)} % at α {preset.alpha}
            </LinkButton>
          ))}
        </Row>
      )}
    </Row>
  );
}

function Remeasured({ choices: { remeasured }, change }: FormProps): ReactElement {
  const { data: policies = [] } = useCall(
    'select.policies',
    {},
    { enabled: remeasured !== false, topics: ['remeasurements'] },
  );
  return (
    <>
      <Checkbox
        label="Use re-measured scores"
        value={remeasured !== false}
        onChange={(value) => change({ remeasured: value })}
      />
      {remeasured !== false && policies.length > 1 && (
        <Select
          label="by"
          value={remeasured === true ? '' : remeasured}
          options={['', ...policies].map((value) => ({ value, label: value || 'Choose a model' }))}
          onChange={(value) => change({ remeasured: value || true })}
        />
      )}
    </>
  );
}

export function LimitsForm({
  excludeFiles,
  evalSets,
  ...form
}: FormProps & { excludeFiles: string[]; evalSets: string[] }): ReactElement {
  const { choices, change } = form;
  const { filter } = useView();
  return (
    <Row>
      <TextField
        label="Limit to"
        placeholder="a filter, as steps>=3"
        value={choices.filter}
        onChange={(value) => change({ filter: value })}
      />
      {filter.trim() !== '' && filter !== choices.filter && !/is:(selected|tied)/.test(filter) && (
        <LinkButton title={filter} onClick={() => change({ filter })}>
          Use the list's filter
        </LinkButton>
      )}
      <Checkbox
        label="Use human corrections"
        value={choices.corrections}
        onChange={(value) => change({ corrections: value })}
      />
      <Remeasured {...form} />
      {evalSets.length > 0 && (
        <Checkbox
          label={`Exclude the questions of ${evalSets.join(', ')}`}
          title="The project's eval sets"
          value={choices.excludeEvalSets}
          onChange={(value) => change({ excludeEvalSets: value })}
        />
      )}
      <LinkButton onClick={() => runCommand('excludeEvalFile')}>Exclude an eval file…</LinkButton>
      {excludeFiles.map((path) => (
        <span key={path} className="field">
          <Chip title={path}>without {datasetName([path])}</Chip>
          <IconButton
            icon="close"
            label={`Stop excluding ${path}`}
            onClick={() => void call('select.choose', { stopExcluding: path })}
          />
        </span>
      ))}
    </Row>
  );
}
