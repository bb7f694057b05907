import { memo, useContext, useEffect, useRef, type ReactElement, type ReactNode } from 'react';
import { errorTags, type LabelEvent } from '../../../extension/domain/marks';
import type { RolloutView } from '../../../extension/protocol/views';
import { useView } from '../../host/view-context';
import { Chip, Icon, LinkButton } from '../../ui/controls';
import { Boundary } from '../../ui/layout';
import { StepText } from '../../ui/solution-text';
import { FeaturesContext } from '../feature';
import type { LabellingController, Prompt } from './labelling-controller';
import { keyTitle } from './key-names';
import { labelLook, labelOrder } from './label-look';
import { ChoicePrompt, TextPrompt } from './prompts';
import { StepScores } from './step-scores';

const tagTitle = (tag: string): string => (tag === 'wrong-reference' ? 'wrong reference answer' : tag);
const tagChoices = [
  ...errorTags.map((value, index) => ({ key: `${index + 1}`, title: tagTitle(value), value })),
  { key: '0', title: 'none', value: null },
];

function OtherMark({ mark }: { mark: LabelEvent }): ReactElement {
  const look = mark.label === null ? undefined : labelLook(mark.label);
  const details = [
    mark.tag && tagTitle(mark.tag),
    mark.note,
    `${new Date(mark.time).toLocaleString()}${mark.blind ? ', blind' : ''}`,
  ];
  return (
    <Chip tone={look?.name} icon="account" title={details.filter(Boolean).join('\n')}>
      {mark.annotator}: {look?.name ?? 'note'}
    </Chip>
  );
}

interface StepCardProps {
  controller: LabellingController;
  view: RolloutView;
  step: number;
  focused: boolean;
  matched: boolean;
  rawText: boolean;
  prompt?: Prompt;
  /** Why the step's last edit was not saved. */
  failure?: string;
  /** What the source adds under the step's text. */
  extra?: ReactNode;
}

const marksOf = ({ view, step }: StepCardProps): LabelEvent[] =>
  view.marks.filter((mark) => mark.step === step);

/** A label gives a new view, in which all other steps are as they were. */
function looksTheSame(old: StepCardProps, next: StepCardProps): boolean {
  const plain = (['focused', 'matched', 'rawText', 'prompt', 'failure', 'extra'] as const).every(
    (name) => old[name] === next[name],
  );
  return (
    plain &&
    old.view.steps === next.view.steps &&
    JSON.stringify(marksOf(old)) === JSON.stringify(marksOf(next))
  );
}

export const StepCard = memo(function StepCard(props: StepCardProps): ReactElement {
  const { controller, view, step, focused, matched, rawText, prompt, failure, extra } = props;
  const card = useRef<HTMLLIElement>(null);
  const features = useContext(FeaturesContext);
  const { keys } = useView().summary;
  const marks = marksOf(props);
  const own = marks.find((mark) => mark.annotator === view.annotator);
  const label = own?.label ?? undefined;

  useEffect(() => {
    if (!focused || prompt) return;
    card.current?.scrollIntoView({ block: 'nearest' });
    // A field or the tab bar keeps the focus while the user works in it, and so does another part of the window.
    if (document.hasFocus() && !document.activeElement?.matches('input, textarea, select, [role=tab]'))
      card.current?.focus({ preventScroll: true });
  }, [focused, prompt]);

  const classes = [
    'step',
    focused && 'focused',
    matched && 'matched',
    label !== undefined && `labelled tone-${labelLook(label).name}`,
  ];
  return (
    <li
      ref={card}
      className={classes.filter(Boolean).join(' ')}
      tabIndex={focused ? 0 : -1}
      aria-current={focused ? 'step' : undefined}
      data-label={label}
      onMouseDown={() => controller.focusStep(step)}
      onFocus={() => controller.focusStep(step)}
    >
      <span className="step-number">{step + 1}</span>
      <div className="step-body">
        <StepText text={view.steps[step].text} raw={rawText} />
        {extra}
        <div className="step-foot" hidden={controller.source.oneStep && !focused}>
          <span className="label-buttons" role="group" aria-label={`Label of step ${step + 1}`}>
            {labelOrder.map((value) => {
              const { name, icon } = labelLook(value);
              const pressed = label === value;
              return (
                <button
                  key={value}
                  type="button"
                  className={`tone-${name}`}
                  tabIndex={focused ? 0 : -1}
                  aria-label={name}
                  aria-pressed={pressed}
                  title={
                    pressed ? 'Clear the label' : `Label ${name} (${keyTitle(keys[name].at(0) ?? 'no key')})`
                  }
                  onClick={() =>
                    controller.source.advance === 'item' && !pressed
                      ? controller.act(name)
                      : controller.edit([{ step, label: pressed ? null : value }])
                  }
                >
                  <Icon name={icon} />
                  {pressed && name}
                </button>
              );
            })}
          </span>
          {failure && (
            <Chip tone="negative" icon="error" title={failure}>
              not saved
            </Chip>
          )}
          {own?.tag && <Chip icon="tag">{tagTitle(own.tag)}</Chip>}
          {marks.map((mark) => mark !== own && <OtherMark key={mark.annotator} mark={mark} />)}
          <span className="step-scores">
            {!view.blind &&
              features.map(
                ({ StepSlot }, index) =>
                  StepSlot && (
                    <Boundary key={index}>
                      <StepSlot view={view} step={step} focused={focused} />
                    </Boundary>
                  ),
              )}
            <StepScores view={view} step={step} />
          </span>
        </div>
        {own?.note && prompt !== 'note' && (
          <p className="step-note">
            <Icon name="comment" /> {own.note}{' '}
            <LinkButton onClick={() => controller.act('note')}>Edit</LinkButton>
          </p>
        )}
        {prompt === 'note' && (
          <TextPrompt
            label={`Note on step ${step + 1}`}
            initial={own?.note}
            onDone={(note) => controller.edit([{ step, note }])}
            onLeave={(note) => controller.save(view, [{ step, note }])}
            onCancel={() => controller.closePrompt()}
          />
        )}
        {prompt === 'tag' && (
          <ChoicePrompt
            label="Kind of error"
            choices={tagChoices}
            onDone={(tag) => controller.edit([{ step, tag }])}
            onCancel={() => controller.closePrompt()}
          />
        )}
      </div>
    </li>
  );
}, looksTheSame);
