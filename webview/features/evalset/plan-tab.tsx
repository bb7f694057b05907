import { useEffect, useRef, useState, type ReactElement } from 'react';
import { codeOf, isCancellation, messageOf } from '../../../extension/domain/errors';
import { defaultGuideline } from '../../../extension/domain/evalset/default-guideline';
import {
  defaultGoldFromFile,
  defaultPlan,
  parseNames,
  type PlanOptions,
} from '../../../extension/domain/evalset/options';
import type { PlanSummary } from '../../../extension/domain/evalset/reports';
import type { Progress } from '../../../extension/domain/job';
import { formatCount, plural } from '../../../extension/domain/wording';
import { call, runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { Button, LinkButton } from '../../ui/controls';
import { DataTable } from '../../ui/data-table';
import { Banner, Busy, Figure, Grid, Loaded, Page, Row, Section } from '../../ui/layout';
import { PlanFields, type PlanDraft } from './plan-fields';
import './evalset.css';

const typingMilliseconds = 250;

/** Outlives the tab, so that a look at the list loses nothing. */
let keptDraft: Partial<PlanDraft> = {};

function optionsOf({ guideline, ...draft }: PlanDraft): PlanOptions & { guideline: string } {
  return { ...draft, guideline, annotators: parseNames(draft.annotators) };
}

function Summary({ summary }: { summary: PlanSummary }): ReactElement {
  const { rollouts, questions, steps, dev, asked, strata, shares, sampling } = summary;
  return (
    <>
      <Row>
        <Figure
          label="Rollouts"
          value={formatCount(rollouts)}
          detail={`of ${formatCount(sampling.rollouts)}`}
        />
        <Figure
          label="Questions"
          value={formatCount(questions)}
          detail={`of ${formatCount(sampling.questions)}`}
        />
        <Figure label="Steps" value={formatCount(steps)} />
        {dev > 0 && (
          <Figure label="Dev" value={formatCount(dev)} detail={`test ${formatCount(rollouts - dev)}`} />
        )}
      </Row>
      {rollouts < asked && (
        <Banner kind="warning">There are only {plural(rollouts, 'rollout')} to draw.</Banner>
      )}
      {shares.length > 0 && (
        <DataTable
          title="Work"
          rows={shares}
          columns={[
            { title: 'Annotator', text: (row) => row.annotator },
            { title: 'Rollouts', text: (row) => formatCount(row.rollouts) },
            { title: 'Steps', text: (row) => formatCount(row.steps) },
            { title: 'Splits', text: (row) => formatCount(row.splits) },
          ]}
        />
      )}
      <DataTable
        title="Balance"
        note="A question with a missing image or a leak is replaced when the set is made."
        rows={strata}
        columns={[
          { title: 'From', text: (row) => row.name },
          { title: 'Rollouts', text: (row) => formatCount(row.rollouts) },
        ]}
      />
    </>
  );
}

function Create({ draft }: { draft: PlanDraft }): ReactElement {
  const [{ running, progress, error }, setState] = useState<{
    running?: true;
    progress?: Progress;
    error?: Error;
  }>({});
  const controller = useRef<AbortController>();
  const create = (): void => {
    const { signal } = (controller.current = new AbortController());
    setState({ running: true });
    call('evalset.plan', optionsOf(draft), {
      signal,
      report: (latest) => setState({ running: true, progress: latest }),
    }).then(
      ({ path }) => {
        setState({});
        runCommand('show', { paths: [path] });
      },
      (cause: Error) => setState({ error: isCancellation(cause) ? undefined : cause }),
    );
  };
  return (
    <>
      {error && (
        <Banner
          kind="error"
          actions={
            codeOf(error) === 'needs-images' && (
              <Button secondary onClick={() => runCommand('chooseImageFolder')}>
                Choose Image Folder…
              </Button>
            )
          }
        >
          {messageOf(error)}
        </Banner>
      )}
      <Row>
        <Button disabled={running} onClick={create}>
          Create Eval Set
        </Button>
        {running && <Busy progress={progress} />}
        {running && <LinkButton onClick={() => controller.current?.abort()}>Cancel</LinkButton>}
      </Row>
    </>
  );
}

export default function PlanTab(): ReactElement {
  const { filter } = useView();
  const sets = useCall('evalset.list', {}, { topics: ['evalset'] }).data ?? [];
  const inputs = useCall('evalset.inputs', {}, { topics: ['evalset'] }).data ?? {};
  const [typed, setTyped] = useState(keptDraft);
  const team = parseNames(typed.annotators ?? '').length;
  const draft: PlanDraft = {
    ...{ ...defaultPlan, filter, annotators: '', guideline: defaultGuideline },
    name: sets.length > 0 ? `${defaultPlan.name}-${sets.length + 1}` : defaultPlan.name,
    overlap: team === 1 ? 1 : defaultPlan.overlap,
    gold: inputs.goldFrom ? defaultGoldFromFile : defaultPlan.gold,
    ...typed,
  };
  const wanted = JSON.stringify(optionsOf({ ...draft, name: '', guideline: '' }));
  const [settled, setSettled] = useState(wanted);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(wanted), typingMilliseconds);
    return () => clearTimeout(timer);
  }, [wanted]);
  const preview = useCall('evalset.preview', JSON.parse(settled) as PlanOptions, {
    topics: ['evalset'],
    keepPrevious: true,
  });

  return (
    <Page>
      {sets.length > 0 && (
        <Section title="This project's eval sets">
          <Row>
            {sets.map(({ name, path, shares }) => (
              <LinkButton key={name} onClick={() => runCommand('show', { paths: [path ?? shares[0].path] })}>
                {name}
              </LinkButton>
            ))}
          </Row>
        </Section>
      )}
      <Grid>
        <div className="set-form">
          <PlanFields
            draft={draft}
            inputs={inputs}
            onChange={(changes) => setTyped((keptDraft = { ...keptDraft, ...changes }))}
          />
          <Create draft={draft} />
        </div>
        <Section title="Preview">
          <Loaded state={preview}>{(summary) => <Summary summary={summary} />}</Loaded>
        </Section>
      </Grid>
    </Page>
  );
}
