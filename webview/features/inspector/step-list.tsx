import { useEffect, useRef, type ReactElement, type ReactNode } from 'react';
import type { RolloutView } from '../../../extension/protocol/views';
import type { LabellingController, LabellingState } from './labelling-controller';
import { useUnsaved } from './outbox';
import { StepCard } from './step-card';
import './steps.css';

interface StepListProps {
  controller: LabellingController;
  state: LabellingState;
  view: RolloutView;
  stepExtra?: (view: RolloutView, step: number) => ReactNode;
}

export function StepList({ controller, state, view, stepExtra }: StepListProps): ReactElement {
  const list = useRef<HTMLOListElement>(null);
  const failed = useUnsaved().filter((entry) => entry.cause && entry.view.id === view.id);
  // The step that the next key labels stays in sight when the editor is resized, or its tab comes back.
  useEffect(() => {
    const observer = new ResizeObserver(([{ target }]) =>
      target.querySelector('.step.focused')?.scrollIntoView({ block: 'nearest' }),
    );
    if (list.current) observer.observe(list.current);
    return () => observer.disconnect();
  }, []);
  return (
    <ol ref={list} className="steps" aria-label="Steps">
      {view.steps.map((_, step) => (
        <StepCard
          key={step}
          {...{ controller, view, step }}
          focused={step === state.step}
          matched={state.matched.includes(step)}
          rawText={state.rawText}
          prompt={step === state.step ? state.prompt : undefined}
          failure={failed.findLast(({ edits }) => edits.some((edit) => edit.step === step))?.cause}
          extra={stepExtra?.(view, step)}
        />
      ))}
    </ol>
  );
}
