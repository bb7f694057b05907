import { useState, type ReactElement, type ReactNode } from 'react';
import type { RolloutView } from '../../../extension/protocol/views';
import { LinkButton } from '../../ui/controls';
import { Banner } from '../../ui/layout';
import { RichText } from '../../ui/rich-text';
import { AnswerText } from '../../ui/solution-text';
import type { LabellingController, LabellingState } from './labelling-controller';
import { ImagePane } from './image-pane';
import { KeyBar } from './key-bar';
import { TextPrompt } from './prompts';
import { RolloutHead } from './rollout-head';
import { StepList } from './step-list';
import './inspector.css';

const skipReasons = [
  'I do not understand the question',
  'The image is missing or unreadable',
  'The question is broken',
];

function Question({ view, raw }: { view: RolloutView; raw: boolean }): ReactElement {
  const [asPrompt, setAsPrompt] = useState(false);
  const prompt = asPrompt ? view.prompt : undefined;
  return (
    <div className="question">
      <div className="section-head">
        <h2>{prompt ? 'Prompt' : 'Question'}</h2>
        {view.prompt && (
          <LinkButton onClick={() => setAsPrompt(!asPrompt)}>
            {prompt ? 'Show the question' : 'Show the prompt as sent'}
          </LinkButton>
        )}
      </div>
      <div key={view.question} className="question-text" tabIndex={0} role="group" aria-label="Question">
        <RichText text={prompt ?? view.question} raw={raw} />
      </div>
      {view.answer && (
        <div className="answer">
          <h3>Reference answer</h3>
          <AnswerText text={view.answer} raw={raw} />
        </div>
      )}
    </div>
  );
}

interface InspectorProps {
  controller: LabellingController;
  state: LabellingState;
  /** Drawn under a step's text, as a queue's reason or a dispute's votes are. */
  stepExtra?: (view: RolloutView, step: number) => ReactNode;
  /** Shown while the controller has no rollout. */
  children?: ReactNode;
}

/** A rollout with its images and steps, ready to label. It fills the flex box that it is put in. */
export function Inspector({ controller, state, stepExtra, children }: InspectorProps): ReactElement {
  const { view } = state;
  return (
    <div className="inspector" aria-busy={state.paused}>
      {state.error && <Banner kind="error">{state.error}</Banner>}
      {state.replaced && (
        <Banner kind="warning">
          The rollout on screen was edited or removed in its file. This is what stands there now. Any labels
          of the earlier text are kept, and listed under Problems.
        </Banner>
      )}
      {view ? (
        <div className={view.images.length > 0 ? 'panes' : 'panes no-images'}>
          <div className="context-pane">
            {view.images.length > 0 && <ImagePane view={view} />}
            <Question view={view} raw={state.rawText} />
          </div>
          <div className="steps-pane">
            <RolloutHead controller={controller} state={state} view={view} />
            {state.prompt === 'skip' && (
              <TextPrompt
                label="Why skip this rollout"
                suggestions={skipReasons}
                onDone={(reason) => controller.skip(reason || 'no reason given')}
                onCancel={() => controller.closePrompt()}
              />
            )}
            <StepList key={view.id} {...{ controller, state, view, stepExtra }} />
          </div>
        </div>
      ) : (
        <div className="inspector-empty">{children}</div>
      )}
      <KeyBar controller={controller} state={state} />
    </div>
  );
}
