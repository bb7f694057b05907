import type { ReactElement } from 'react';
import { servedName } from '../../../extension/domain/model-reference';
import type { ModelStatus, ModelSummary } from '../../../extension/protocol/calls/scoring';
import { call, runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { Button, Chip, LinkButton } from '../../ui/controls';
import { Loaded, Row, Section } from '../../ui/layout';

function ProtocolFacts({ model }: { model: ModelSummary }): ReactElement {
  return (
    <>
      <dt>Protocol</dt>
      <dd>
        {model.title} {model.baseline && <Chip tone="warning">baseline</Chip>}{' '}
        <LinkButton onClick={() => runCommand('chooseProtocol')}>Change…</LinkButton>
        <p className="muted">
          {model.protocol}, {model.reason}
        </p>
      </dd>
      <dt>Score</dt>
      <dd>
        {model.score}
        <p className="muted">{model.meaning}</p>
      </dd>
      <dt>Images</dt>
      <dd>{model.images}</dd>
      <dt>Prompt</dt>
      <dd>
        <details>
          <summary>The template, with two steps</summary>
          <pre>{model.prompt}</pre>
        </details>
      </dd>
    </>
  );
}

function DeviceFacts({ device, busy, reference, model }: ModelStatus): ReactElement {
  const served = servedName(reference) !== undefined;
  if (!device && served && model) return <dd>{model.folder}</dd>;
  if (!device) return <dd className="muted">Chosen when scoring starts</dd>;
  return (
    <dd>
      {device.name}{' '}
      {device.loaded && !busy && !served && (
        <LinkButton onClick={() => void call('model.unload', {})}>Free its memory</LinkButton>
      )}
      {device.refusals.map((refusal) => (
        <p key={refusal} className="muted">
          {refusal}
        </p>
      ))}
    </dd>
  );
}

function ServeLine({ line }: { line: string }): ReactElement {
  return (
    <>
      <pre className="serve-line">{line}</pre>
      <p className="muted">
        <LinkButton onClick={() => runCommand('copyText', line)}>Copy</LinkButton> and run it on a GPU
        machine. Then pick Server… as the model.
      </p>
    </>
  );
}

function ChosenModel({ status }: { status: ModelStatus }): ReactElement {
  const { filter } = useView();
  const { model, reference, protocol } = status;
  return (
    <>
      <dl className="model-facts">
        <dt>Model</dt>
        <dd>
          {model?.name ?? reference}{' '}
          <LinkButton onClick={() => runCommand('chooseModel')}>Change…</LinkButton>
          {model && <p className="muted">{model.architecture}</p>}
        </dd>
        {model ? (
          <ProtocolFacts model={model} />
        ) : (
          <>
            <dt>Protocol</dt>
            <dd>
              {protocol || 'Detected when scoring starts'}{' '}
              <LinkButton onClick={() => runCommand('chooseProtocol')}>Change…</LinkButton>
            </dd>
          </>
        )}
        <dt>Device</dt>
        <DeviceFacts {...status} />
        {model?.serveCommand && (
          <>
            <dt>On vLLM</dt>
            <dd>
              <ServeLine line={model.serveCommand} />
            </dd>
          </>
        )}
      </dl>
      <Row>
        <Button disabled={status.busy} onClick={() => runCommand('scoreAll')}>
          Score All
        </Button>
        {filter.trim() !== '' && (
          <Button secondary disabled={status.busy} title={filter} onClick={() => runCommand('scoreList')}>
            Score Filtered List
          </Button>
        )}
      </Row>
    </>
  );
}

export function ModelSection(): ReactElement {
  const state = useCall('model.status', {}, { topics: ['model'] });
  return (
    <Section title="Score with a model">
      <Loaded state={state}>
        {(status) =>
          status.reference ? (
            <ChosenModel status={status} />
          ) : (
            <>
              <p className="muted">
                Point at a checkpoint or LoRA adapter that you trained, or pick a public model. It runs on
                this machine, with no Python, or through your vLLM or SGLang server.
              </p>
              <Row>
                <Button onClick={() => runCommand('chooseModel')}>Choose Model…</Button>
              </Row>
              <details className="serve-help">
                <summary>How to start vLLM for it</summary>
                <ServeLine line="vllm serve MODEL --enable-scale-out" />
              </details>
            </>
          )
        }
      </Loaded>
    </Section>
  );
}
